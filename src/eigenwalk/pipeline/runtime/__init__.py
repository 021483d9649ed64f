"""Runs planned jobs in warm workers, and looks after the output folder."""
