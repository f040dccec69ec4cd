"""The Lab's experiments and their screens."""
