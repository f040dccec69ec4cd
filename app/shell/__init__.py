"""The window: scenes, events, keyboard, sound and preferences."""
