"""A pilot in training: its algorithm, started fresh, from a checkpoint or from a generation's weights."""

from dataclasses import replace
from typing import Any

import numpy as np

from alight.agents.algorithms.settings import PPOSettings
from alight.agents.export.pilot_file import export, networks_in
from alight.agents.plan import Plan
from alight.agents.rl.protocol import Context, build
from alight.agents.rl.rollouts import Tally
from alight.agents.runs import checkpoint
from alight.agents.runs.curriculum import Curriculum
from alight.agents.runs.imitation import clone
from alight.models.card import Card
from alight.models.pilot import Pilot
from alight.models.store import Store
from alight.sim.errors import AlightError
from alight.sim.level import shipped_names

LARGEST_HIDDEN, MOST_LAYERS = 256, 3
FIRST_HEEDED = ("pad_dx", "pad_dy", "pad_dx_near", "pad_dy_near", "vx", "vy", "tilt_sin", "spin", "contact")


class Learner:
    def __init__(self, plan: Plan, store: Store, **parts: Any) -> None:
        """Reads the store and writes nothing. `notices` says what could not be resumed."""
        self.plan, self.notices = plan, plan.warnings()
        record, settings, origin, state = plan.record, plan.settings, plan.origin, None
        if record.generations and not origin:
            state, damaged = checkpoint.load(store.folder(plan.name))
            state = state if state and state["lineage"] == record.lineage else None
            origin = Pilot(state["pilot"]) if state else store.load(plan.name)
            if damaged:
                source = "the one before it" if state else "the best generation"
                self.notices.append(f"The checkpoint is damaged. Training goes on from {source}.")

        tally = Tally(record.decisions or (origin.card.decisions if origin else 0), record.flights)
        self.seconds = record.seconds
        if state and state["decisions"] > tally.decisions:
            tally, self.seconds = Tally(state["decisions"], state["flights"]), state["seconds"]
        seed = int(np.random.SeedSequence([plan.seed, tally.decisions]).generate_state(1, np.uint64)[0] >> 2)
        inherited: dict[str, Any] = {}
        if origin:
            networks = networks_in(origin.content, len(origin.card.fields))
            outputs = {"switches": (3,), "choice": (8,), "throttles": (3, 6)}[plan.entry.actions]
            too_large = networks.hidden > LARGEST_HIDDEN or networks.layers > MOST_LAYERS
            if too_large or networks.outputs not in outputs or origin.card.actuator != self.actuator:
                raise AlightError(
                    f"{plan.entry.name} cannot take over the networks of {origin.name}, which still flies."
                )
            settings = replace(settings, hidden=max(settings.hidden, networks.hidden), layers=networks.layers)
            inherited = {"inherited": networks.weights, "activation": networks.activation}
        elif plan.request.imitate:
            inherited = {"inherited": clone(plan, settings, seed)}

        self.settings = settings
        self.curriculum = Curriculum(
            [*plan.levels, *plan.rehearsed], plan.fields, plan.reward, settings, plan.entry.actions
        )
        self.curriculum.changes = plan.request.background
        others = [at for at, name in enumerate(plan.fields, -len(plan.fields)) if name not in FIRST_HEEDED]
        muted = others if settings.quiet_start else []
        self.context = Context(self.curriculum.make_env, settings, seed, muted=muted, tally=tally, **inherited)
        self.algorithm = build(plan.entry, self.context, **parts)
        self.resumed = state is not None and state["shape"] == self._shape()
        if state and self.resumed:
            for name, part in self.algorithm.parts.items():
                part.load_state_dict(state["parts"][name])

    @property
    def actuator(self) -> str:
        return "throttle" if self.plan.entry.actions == "throttles" else "switch"

    @property
    def gains_from_threads(self) -> bool:
        """Small matrices are done before a second thread has woken."""
        return type(self.settings) is PPOSettings and self.settings.minibatch * self.settings.hidden >= 1 << 18

    def export(self, generation: int, learned: list[str]) -> bytes:
        card = Card(
            fields=self.plan.fields,
            frames_per_decision=self.settings.frames_per_decision,
            actuator=self.actuator,
            algorithm=self.plan.entry.name,
            gamma=self.settings.gamma,
            reward=dict(self.curriculum.reward),
            mirror=self.settings.mirror,
            generation=generation,
            decisions=self.context.tally.decisions,
            learned=tuple(name for name in learned if name in shipped_names()),
        )
        return export(self.algorithm.actor, self.algorithm.critic, card)

    def state(self, seconds: float, lineage: int) -> dict[str, Any]:
        """For a checkpoint. It holds an export too, from which a learner of another shape can take the weights."""
        return {
            "lineage": lineage,
            "shape": self._shape(),
            "parts": {name: dict(part.state_dict()) for name, part in self.algorithm.parts.items()},
            "pilot": self.export(0, []),
            "decisions": self.context.tally.decisions,
            "flights": self.context.tally.flights,
            "seconds": seconds,
        }

    def _shape(self) -> str:
        """Equal for two learners if one's parts fit the other."""
        parts = {
            name: {key: tuple(getattr(value, "shape", ())) for key, value in part.state_dict().items()}
            for name, part in self.algorithm.parts.items()
        }
        return repr((self.plan.entry.name, self.plan.fields, parts))
