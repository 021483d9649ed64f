"""The algorithms that embed or cluster a graph, and the baselines. They take and return arrays, and know no files."""
