"""Declares the steps of a study, plans their jobs, and runs them in memory or against the cache."""
