"""Text files as people save them: separators, quotes, comments, titles, headers and numbers."""
