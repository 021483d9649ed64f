"""Graphs and labels, from files and from Python objects."""
