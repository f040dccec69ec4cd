"""Lessons and comparisons."""
