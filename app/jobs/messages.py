"""All that a job and its worker say to each other. Progress is not among it: that goes to the run's log."""

from typing import Literal, NamedTuple

# A warm worker loads torch before it is asked. One in the background yields to all else, and outlives its starter.
Mode = Literal["cold", "warm", "background"]


class Order(NamedTuple):
    task: str
    arguments: tuple[object, ...]  # a request, and the store that it is about


class Ready(NamedTuple):
    """The worker is waiting for its order."""


class Finished(NamedTuple):
    result: object


class Failed(NamedTuple):
    error: str
