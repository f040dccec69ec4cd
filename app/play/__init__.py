"""Flying, watching and replays."""
