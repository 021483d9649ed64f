"""The best few targets of each source: for links, for neighbours, and for graphs from points."""
