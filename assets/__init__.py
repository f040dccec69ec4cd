"""The files that ship with the game."""

from pathlib import Path

ASSETS = Path(__file__).parent
