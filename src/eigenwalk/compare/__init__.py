"""Statistics on finished scores: choosing settings, intervals, tests and ranks."""
