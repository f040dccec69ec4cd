"""Pictures outside the game: clips, and what the Gymnasium environments render."""
