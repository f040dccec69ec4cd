"""How training's figures are put into words and colours."""

from alight.app.drawing import theme
from alight.app.drawing.theme import Colour
from alight.app.jobs.following import FollowedRun
from alight.app.widgets import sentence
from alight.models.events import REASONS
from alight.models.learned import LEARNED_RATE

# What to do about a pilot that has not learned its level, by the reason that its run ended.
MORE_TIME = "It needs longer: train again, and it goes on from here."
ADVICE = {
    "plateau": "Try an easier level first, or start from a copy of ace.",
    "unwinnable": "Change the level, or choose another.",
}


def duration(seconds: float) -> str:
    if seconds < 60:
        return f"{seconds:.1f} s"
    minutes, hours = int(seconds // 60), int(seconds // 3600)
    return f"{hours} h {minutes % 60} min" if hours else f"{minutes} min {int(seconds % 60)} s"


def colour_of_rate(landing_rate: float | None) -> Colour:
    if landing_rate is None:
        return theme.MUTED
    return theme.GOOD if landing_rate >= LEARNED_RATE else theme.ACCENT if landing_rate >= 0.2 else theme.BAD


def outcome_of(run: FollowedRun) -> tuple[str, Colour]:
    """How a run that is over ended, with advice if the pilot has not learned to land."""
    end = run.log.end if run.log else None
    if run.error:
        return sentence(run.error), theme.BAD
    if not end:
        return "Stopped before it began.", theme.MUTED
    parts, rate = [f"{REASONS[end['reason']]}.", end.get("why", "")], end["landing_rate"]
    if rate is not None:
        parts.append(f"{run.pilot}'s best, generation {end['generation']}, lands {rate:.1%} of its flights.")
        if rate < LEARNED_RATE:
            parts.append(ADVICE.get(end["reason"], MORE_TIME))
    return " ".join(filter(None, parts)), colour_of_rate(rate)
