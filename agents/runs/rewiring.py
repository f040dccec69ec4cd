"""Fits a pilot's first layers to other fields, so that it keeps its skill when it takes to the route.

What a pilot read of the straight line to the pad, it now reads of the route. It then chases a pad that is always a few
metres ahead, and so can follow a tunnel before it has ever seen one.
"""

from collections.abc import Sequence

import numpy as np

from alight.agents.rl.networks import Weights

# For a field that goes: another, and the factor by which that reads about the same in open air.
STAND_INS = {
    "pad_dx": ("route_dx_2", 1.07),
    "pad_dy": ("route_dy_2", 1.07),
    "pad_dx_near": ("route_dx_0", 1.4),
    "pad_dy_near": ("route_dy_0", 1.4),
}
# What any other field that goes is taken to read, if that is not 0.
USUAL = {"fuel": 0.9}


def rewired(weights: Weights, old: Sequence[str], new: Sequence[str]) -> Weights:
    """A new field that stands in for none starts with no effect."""
    wiring, usual = np.zeros((len(old), len(new)), np.float32), np.zeros(len(old), np.float32)
    for at, name in enumerate(old):
        if name in new:
            wiring[at, new.index(name)] = 1
        elif name in STAND_INS:
            stand_in, factor = STAND_INS[name]
            wiring[at, new.index(stand_in)] = factor
        else:
            usual[at] = USUAL.get(name, 0)
    fitted = dict(weights)
    for network in (name.removesuffix(".weight0") for name in weights if name.endswith(".weight0")):
        # A critic of actions reads the action first.
        action, fields = np.split(weights[f"{network}.weight0"], [-len(old)], axis=1)
        fitted[f"{network}.weight0"] = np.hstack([action, fields @ wiring])
        fitted[f"{network}.bias0"] = weights[f"{network}.bias0"] + fields @ usual
    return fitted
