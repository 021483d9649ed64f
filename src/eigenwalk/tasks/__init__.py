"""What methods are scored on. Each task has a folder with its split, its metrics and its answer."""
