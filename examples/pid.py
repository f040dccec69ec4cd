"""A controller to copy: `alight watch examples/pid.py:PID`.

Three loops, one inside the other. The place of the pad sets a speed, the error in that speed sets a lean, and the
error in that lean fires the side thrusters. docs/python.md lists the fields and their scales.
"""

import math

DECISION_S = 4 / 60
HOVER = 0.5  # the throttle that holds the drone's weight
PAD_BERTH_M = 1.0  # how far from the pad's centre the drone may climb past its edge


def clamp(value: float, limit: float) -> float:
    return max(-limit, min(limit, value))


def aim(seen: dict[str, float]) -> tuple[float, float]:
    """Metres across and up to where the drone should go next."""
    if "pad_dx" in seen:
        dx, dy = 3 * seen["pad_dx"], 3 * seen["pad_dy"]
    elif seen["pad_close"] == 1:
        dx, dy = 3.2 * seen["route_dx_2"], 3.2 * seen["route_dy_2"]
    else:  # A mission shows the route, and the pad only when it is close.
        return 1.6 * seen["route_dx_1"], 1.6 * seen["route_dy_1"] + 0.2
    if dy > 0.05:  # From below, get clear of the pad's edge before climbing past it.
        beside = abs(dx) > 0.85 * PAD_BERTH_M
        return dx - math.copysign(PAD_BERTH_M, dx), dy + 0.8 if beside else min(dy - 0.8, 0.4) + 0.2
    return dx, dy + min(0.8, 1.5 * max(abs(dx) - 0.2, 0))  # Stay above the pad until over it.


class Loop:
    def __init__(self, proportional: float, integral: float = 0.0, derivative: float = 0.0) -> None:
        self.proportional, self.integral, self.derivative = proportional, integral, derivative
        self.total = 0.0

    def __call__(self, error: float, rate: float = 0.0) -> float:
        # A large error is on its way to being mended. Summing it would only wind the loop up.
        self.total += clamp(error, 0.5) * DECISION_S
        return self.proportional * error + self.integral * self.total + self.derivative * rate


class PID:
    """Made afresh for each flight, so the sums start at zero."""

    def __init__(self) -> None:
        self.across = Loop(0.3, integral=0.05)
        self.up = Loop(0.5, integral=0.2)
        self.turn = Loop(5.0, derivative=1.0)

    def __call__(self, seen: dict[str, float]) -> tuple[float, float, float]:
        dx, dy = aim(seen)
        vx, vy, spin = 3 * seen["vx"], 3 * seen["vy"], 3 * seen["spin"]
        tilt = math.atan2(seen["tilt_sin"] / 2, seen["tilt_cos"])
        if seen["contact"] and abs(dx) < 0.4:
            return 0, 0, 0
        lean = -clamp(self.across(clamp(1.3 * dx, 2.5) - vx), 0.5)
        main = HOVER + self.up(clamp(2 * dy, 2.5) - 0.4 - vy)
        turn = self.turn(lean - tilt, -spin)
        return min(max(main / math.cos(clamp(tilt, 1)), 0), 1), min(max(turn, 0), 1), min(max(-turn, 0), 1)
