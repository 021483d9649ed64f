"""Graph neural networks, and the one full-batch trainer that they share."""
