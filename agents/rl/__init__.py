"""Reinforcement learning that knows nothing of drones: maths, networks, rollouts and optimisers."""
