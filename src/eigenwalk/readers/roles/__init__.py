"""The second stage of reading: what each row and column of a table is for. docs/graphs.md states the rules."""
