"""What a Python runs first if a user's method has started it."""
