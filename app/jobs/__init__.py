"""Starting work in another process, and following it."""
