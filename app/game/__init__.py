"""Game rules and screen state, as plain objects that need no window."""
