"""What a run tells those who follow it. Each event is a plain dict, and a line of the run's log."""

from typing import Any, Literal, NotRequired, TypedDict

Reason = Literal["target", "seconds", "decisions", "stopped", "plateau", "unwinnable"]
Activity = Literal["training", "paused", "resting"]
REASONS: dict[str, str] = {
    "target": "Reached the target",
    "seconds": "Time is up",
    "decisions": "Made all its decisions",
    "stopped": "Stopped and saved",
    "plateau": "Stopped improving",
    "unwinnable": "Gave up",
}


class Counters(TypedDict):
    """Every event has these, counted from the start of the run."""

    seconds: float
    decisions: int
    flights: int


class Start(Counters):
    event: Literal["start"]
    format: int
    pilot: str
    algorithm: str
    levels: list[str]
    tables: dict[str, Any]  # by name: the first few of `levels` that do not ship, whole
    rehearsed: list[str]
    settings: dict[str, Any]  # all that are in effect
    seed: int
    generation: int  # the best one so far
    background: bool
    pid: int
    started_at: float


class Progress(Counters):
    """It also holds `return`, the mean reward of a training flight, and the algorithm's own figures."""

    event: Literal["progress"]


class Check(Counters):
    """How a generation flew. The single figures are means over the levels that were asked for."""

    event: Literal["check"]
    generation: int
    best: int
    landing_rate: float
    hovering: float  # the share of flights that did not crash
    score: float
    mean_seconds: float | None  # of the landings
    levels: dict[str, float]  # each level's landing rate, rehearsed ones too
    times: dict[str, float | None]  # each level's `mean_seconds`


class StateChange(Counters):
    event: Literal["state"]
    state: Activity


class Notice(Counters):
    event: Literal["notice"]
    text: str
    level: NotRequired[str]  # one that is stuck, or set aside
    ends: NotRequired[list[list[float]]]  # x and y at which failed flights ended there


class Outcome(TypedDict):
    """The rates and means are None if the run was ended before any flight had been judged."""

    pilot: str
    algorithm: str
    levels: list[str]
    seed: int
    generation: int
    latest_generation: int
    train_seconds: float
    landing_rate: float | None
    mean_score: float | None
    mean_seconds: float | None
    landing_rates: dict[str, float]
    set_aside: dict[str, str]  # by level: why
    why: str  # a sentence, where the reason needs one


class Summary(Outcome):
    """What `train` returns and `alight train --json` prints."""

    reason: Reason
    decisions: int  # over the pilot's life


class End(Counters, Outcome):
    """If the run failed, `error` says why, and the keys of an Outcome are missing."""

    event: Literal["end"]
    reason: Reason | Literal["error"]
    error: str | None


Event = Start | Progress | Check | StateChange | Notice | End
