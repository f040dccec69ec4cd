"""Worker processes and distributed ranks."""
