"""A small widget kit that works by keyboard and by mouse."""
