"""Levels, the pymunk world, outcomes, observations, rewards and the Gymnasium environments."""
