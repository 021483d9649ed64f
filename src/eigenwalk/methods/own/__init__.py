"""Adapters, through which a user's function or command is called like a built-in method."""
