"""The Python interface. It checks settings against the same declarations as a study, and runs the same steps."""
