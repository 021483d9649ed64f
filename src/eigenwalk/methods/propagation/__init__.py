"""Methods that pass values along the edges for a few steps: random numbers, features, degrees or labels."""
