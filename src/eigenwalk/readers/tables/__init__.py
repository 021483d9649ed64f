"""The first stage of reading: text, sheets, Parquet and data frames become a Table."""
