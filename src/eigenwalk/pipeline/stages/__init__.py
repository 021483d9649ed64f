"""What each kind of job does: read, compute, write."""
