"""pyglet's window on each system, mended so that all three send the same events."""
