"""The hangar: the player's pilots."""
