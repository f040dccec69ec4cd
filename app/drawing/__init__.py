"""Pictures of the world. Drawing reads game state and never changes it."""
