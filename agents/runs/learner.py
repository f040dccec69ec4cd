"""A pilot in training: its algorithm, started fresh, from a checkpoint, from a generation or by imitation."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import torch

from alight.agents.export.pilot_file import export, networks_in, weights_in
from alight.agents.plan import Plan
from alight.agents.rl.networks import Activation, Actor, Weights
from alight.agents.rl.protocol import Context
from alight.agents.rl.rollouts import Counters
from alight.agents.rl.weight_average import WeightAverage
from alight.agents.runs import checkpoint
from alight.agents.runs.curriculum import Curriculum
from alight.agents.runs.hosts import Beside
from alight.agents.runs.imitation import clone
from alight.agents.runs.pay import Pay
from alight.agents.runs.rewiring import rewired
from alight.models.card import Card, mirror_keys
from alight.models.pilot import Pilot
from alight.models.store import Store
from alight.sim.errors import AlightError

LARGEST_HIDDEN, MOST_LAYERS = 256, 3
# Steps shrink with age, but no run starts older than this many times `decay`, or an old pilot could learn nothing new.
OLDEST_START = 2
SUREST_LOGIT, SAMPLED_STARTS = 4.0, 64
FIRST_HEEDED = ("pad_dx", "pad_dy", "pad_dx_near", "pad_dy_near", "vx", "vy", "tilt_sin", "spin", "contact")
FIRST_HEEDED_ON_ROUTE = ("route_", "pad_close", "rock_", "shortcut_")  # prefixes
ACTUATORS = {"switches": "switch", "choice": "switch", "throttles": "throttle"}
OUTPUTS = {"switches": (3,), "choice": (8,), "throttles": (3, 6)}


@dataclass(frozen=True)
class Start:
    """Where a learner begins."""

    plan: Plan  # fitted to the networks that it takes over
    counters: Counters  # over the pilot's life
    seconds: float
    weights: Weights = field(default_factory=dict)
    activation: Activation = "relu"
    checkpoint: dict[str, Any] | None = None
    notices: tuple[str, ...] = ()


def start_of(plan: Plan, store: Store) -> Start:
    """Reads the store and writes nothing."""
    record = plan.record
    start = Start(plan, Counters(record.decisions, record.flights), record.seconds)
    if plan.origin:
        return _taking_over(start, plan.origin)
    if plan.request.imitate:
        return replace(start, weights=clone(plan, _seed(start)))
    if not record.generations:
        return start
    state, damaged = checkpoint.load(store.folder(plan.name))
    state = state if state and state["lineage"] == record.lineage else None
    if damaged:
        source = "the one before it" if state else "the best generation"
        start = replace(start, notices=(f"The checkpoint is damaged. Training goes on from {source}.",))
    if not state:
        return _taking_over(start, store.generation_content(record, record.best))
    if state["decisions"] > record.decisions:
        start = replace(start, counters=Counters(state["decisions"], state["flights"]), seconds=state["seconds"])
    return _taking_over(replace(start, checkpoint=state), state["pilot"])


def _taking_over(start: Start, content: bytes) -> Start:
    """From the networks in a pilot file. A checkpoint's may read more fields than the best generation does."""
    card = Pilot(content).card
    plan = start.plan.reading(card)
    refusal = AlightError(f"{plan.entry.name} cannot take over the networks of {plan.name}, which still flies.")
    if card.actuator != ACTUATORS[plan.entry.actions]:
        raise refusal
    if plan.entry.reference:
        return replace(start, plan=plan, weights=weights_in(content))
    networks = networks_in(content, len(card.fields))
    too_large = networks.hidden > LARGEST_HIDDEN or networks.layers > MOST_LAYERS
    if too_large or networks.outputs not in OUTPUTS[plan.entry.actions]:
        raise refusal
    plan = plan.growing_from(networks.hidden, networks.layers)
    weights = rewired(networks.weights, card.fields, plan.fields)
    return replace(start, plan=plan, weights=weights, activation=networks.activation)


def _seed(start: Start) -> int:
    """A run that goes on with the same seed meets new starts."""
    sequence = np.random.SeedSequence([start.plan.seed, start.counters.decisions])
    return int(sequence.generate_state(1, np.uint64)[0] >> 2)


class Learner:
    def __init__(self, plan: Plan, store: Store, helper: Beside | None = None, **parts: Any) -> None:
        """`helper` flies some of the worlds. `parts` go to the algorithm's constructor."""
        start = start_of(plan, store)
        self.plan = plan = start.plan
        oldest = OLDEST_START * getattr(plan.settings, "decay", 0)
        self.counters = replace(start.counters, forgiven=max(0, start.counters.decisions - oldest))
        self.seconds = start.seconds
        self.notices = [*plan.warnings(), *start.notices]
        self.curriculum = Curriculum(
            plan.all_levels, plan.fields, Pay(plan).reward(), plan.aids, plan.entry.actions, plan.pivot
        )
        self.curriculum.changes, self.curriculum.helper = plan.polishes, helper
        self.context = Context(
            self.curriculum, plan.settings, _seed(start), start.weights, start.activation, self._muted(), self.counters
        )
        self.algorithm = plan.entry.build(self.context, **parts)
        self.resumed = start.checkpoint is not None and start.checkpoint["shape"] == self._shape()
        if start.checkpoint and self.resumed:
            for name, part in self.algorithm.parts.items():
                part.load_state_dict(start.checkpoint["parts"][name])
        if self.counters.forgiven:
            self._renew_exploration()
        self._average = WeightAverage(self.algorithm.actor, plan.aids.average)

    def step(self) -> dict[str, float]:
        figures = self.algorithm.step()
        self._average.follow()
        return figures

    def card(self, generation: int) -> Card:
        plan = self.plan
        shape = {} if plan.entry.reference else {"hidden": plan.settings.hidden, "layers": plan.settings.layers}
        return Card(
            fields=plan.fields,
            frames_per_decision=plan.aids.frames_per_decision,
            actuator=ACTUATORS[plan.entry.actions],
            algorithm=plan.entry.name,
            gamma=plan.settings.gamma,
            reward=dict(self.curriculum.reward),
            own_reward=plan.record.reward,
            generation=generation,
            decisions=self.counters.decisions,
            flights=self.counters.flights,
            **mirror_keys(plan.pivot),
            **shape,  # type: ignore[arg-type]
        )

    def export(self, card: Card) -> bytes:
        return export(self._average.network, self.algorithm.critic, card)

    def state(self, seconds: float, lineage: int) -> dict[str, Any]:
        """For a checkpoint. It holds an export too, from which a learner of another shape can take the weights."""
        return {
            "lineage": lineage,
            "shape": self._shape(),
            "parts": {name: dict(part.state_dict()) for name, part in self.algorithm.parts.items()},
            "pilot": self.export(self.card(0)),
            "decisions": self.counters.decisions,
            "flights": self.counters.flights,
            "seconds": seconds,
        }

    def _renew_exploration(self) -> None:
        """An old actor is so sure that it tries nothing new, and a step of the usual size would throw it far."""
        actor = self.algorithm.actor
        if isinstance(actor, Actor) and self.plan.entry.actions != "throttles":
            sample = replace(self.curriculum, levels=self.plan.levels[:1], changes=False, helper=None)(SAMPLED_STARTS)
            actor.soften(torch.from_numpy(sample.reset(seed=0)[0]), SUREST_LOGIT)

    def _muted(self) -> list[int]:
        """The fields that a quiet start ignores, counted back from the last."""
        fields = self.plan.fields
        heeded = [name in FIRST_HEEDED or name.startswith(FIRST_HEEDED_ON_ROUTE) for name in fields]
        return [at - len(fields) for at in range(len(fields)) if not heeded[at]] if self.plan.aids.quiet_start else []

    def _shape(self) -> str:
        """Equal for two learners if one's parts fit the other."""
        parts = {
            name: {key: tuple(getattr(value, "shape", ())) for key, value in part.state_dict().items()}
            for name, part in self.algorithm.parts.items()
        }
        return repr((self.plan.entry.name, self.plan.fields, parts))
