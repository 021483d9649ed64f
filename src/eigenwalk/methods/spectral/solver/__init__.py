"""Eigensolvers for sparse matrices. They know nothing of graphs."""
