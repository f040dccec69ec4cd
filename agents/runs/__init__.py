"""A run: the loop, its clock and records, the curriculum and the training aids."""
