"""How a run presents the drone's task to a learner. `--set` changes these, but no algorithm sees them."""

from dataclasses import dataclass

from alight.sim.schema import option


@dataclass(frozen=True)
class Aids:
    frames_per_decision: int = option(4, "For how many frames a decision holds.", 1, 16)
    mirror: bool = option(
        True, "A new pilot sees the world flipped when the pad is to its left, so it learns one side."
    )
    quiet_start: bool = option(True, "A new pilot heeds only the pad and its own motion, until the rest prove useful.")
    retry: float = option(0.9, "The chance that a failed start is flown again, to practise what is hard.", 0, 0.99)
    close: float = option(0.5, "The share of flights that start close to the pad, where landing is learned.", 0, 0.9)
    caution: float = option(0.0, "How much the default reward also charges for scraping, speed and crashes.", 0, 10)
    average: int = option(1, "The pilot flies with its weights averaged over at most this many updates.", 1, 10_000)
    check_every: int = option(32_768, "The usual decisions between checks. They spread out as a run goes on.", 256, 1e9)
