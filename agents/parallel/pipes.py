"""A child's pipes to its parent."""

import os


def take_pipes() -> tuple[int, int]:
    """Move standard input and output to new descriptors, and return those. A stray print then breaks no message.

    On Windows, too, loading a library hangs while another thread waits on standard input.
    """
    pipes = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return pipes
