"""Turns a study into jobs, each with its identity in its path. Imports no numeric library."""
