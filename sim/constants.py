"""The figures that every level shares, in SI units. y points up and angles run counter-clockwise."""

import math

WIDTH_M = 8.0
HEIGHT_M = 6.0
MARGIN_M = 0.5
FRAMES_PER_SECOND = 60
FRAME_S = 1 / FRAMES_PER_SECOND

GRAVITY = 10.8
MAIN_THRUST = 21.6
SIDE_THRUST = 18.85
VELOCITY_KEPT = 0.99
SPIN_KEPT = 0.95

DRONE_WIDTH_M = 0.4
DRONE_HEIGHT_M = 0.2
PAD_HEIGHT_M = 0.2
PARCEL_SIZE_M = 0.2
# From the centre of a pad to that of what rests on it.
RESTING_HEIGHT_M = (PAD_HEIGHT_M + DRONE_HEIGHT_M) / 2

THRUSTERS = ("main", "left", "right")
FULL_TANK = 1000
FUEL_PER_FRAME = (2, 1, 1)

SAFE_SPEED = 1.8
SAFE_TILT = math.radians(20)
REST_SPEED = 0.2
REST_FRAMES = 15
TIME_LIMIT_FRAMES = 15 * FRAMES_PER_SECOND
LONGEST_FLIGHT_FRAMES = 10 * 60 * FRAMES_PER_SECOND
