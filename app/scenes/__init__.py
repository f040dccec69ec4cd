"""One scene for each screen."""
