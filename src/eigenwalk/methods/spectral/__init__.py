"""Embeddings from eigenvectors and singular vectors."""
