"""Methods that solve a task without an embedding."""
