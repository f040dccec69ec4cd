"""A pilot file, ready to fly."""

from pathlib import Path
from typing import NamedTuple

import numpy as np
import onnxruntime

from alight.models.card import METADATA_KEY, Card
from alight.models.graph_limits import LARGEST_BATCH, check_work
from alight.models.onnx_outline import DAMAGED, outline_of
from alight.sim.errors import AlightError
from alight.sim.files import naming, read_bytes
from alight.sim.level_format import Level
from alight.sim.sensors import Observer
from alight.sim.state import Array, State

LARGEST_FILE = 16 * 1024 * 1024
OUTPUT_SHAPES = {"thrusters": (3,), "probabilities": (3,), "value": ()}


class Thought(NamedTuple):
    throttles: Array  # [drones, 3], for World.advance
    probabilities: Array  # [drones, 3]: how much it wants each thruster
    value: Array | None  # [drones]; None without a critic


class Pilot:
    """One generation. The file is checked whole on opening, so a pilot that opens can fly."""

    def __init__(self, content: bytes, name: str = "pilot") -> None:
        self.content, self.name = content, name
        self._outline = outline_of(content)
        if METADATA_KEY not in self._outline.metadata:
            raise AlightError("this ONNX file has no Alight card, so it is not a pilot. See docs/python.md to add one.")
        self.card = Card.from_json(self._outline.metadata[METADATA_KEY])
        self.observe = Observer(self.card.fields)
        self._safe_batches: set[int] = set()
        self._check_work(1)
        self._check_work(LARGEST_BATCH)
        self._session = _open(content)
        self._outputs = [each.name for each in self._session.get_outputs() if each.name in OUTPUT_SHAPES]
        self._probe()

    def __reduce__(self) -> tuple[object, ...]:
        return Pilot, (self.content, self.name)

    @classmethod
    def load(cls, path: Path, name: str | None = None) -> Pilot:
        with naming(path):
            return cls(read_bytes(path, LARGEST_FILE), name or path.stem)

    @property
    def has_critic(self) -> bool:
        return "value" in self._outputs

    def begin(self) -> Pilot:
        """The pilot for a new flight. A file remembers nothing, so it serves them all."""
        return self

    def throttles(self, level: Level, state: State) -> Array:
        """[drones, 3]: what to hold for the next `card.frames_per_decision` frames."""
        return self._actuate(self.run(self.observe(level, state), ["thrusters"])["thrusters"])

    def think(self, level: Level, state: State) -> Thought:
        outputs = self.run(self.observe(level, state))
        thrusters = outputs["thrusters"]
        return Thought(self._actuate(thrusters), outputs.get("probabilities", thrusters), outputs.get("value"))

    def run(self, observations: Array, names: list[str] | None = None) -> dict[str, Array]:
        """The graph's own outputs, by name."""
        names = names or self._outputs
        if len(observations) > LARGEST_BATCH:
            batches = range(0, len(observations), LARGEST_BATCH)
            parts = [self.run(observations[at : at + LARGEST_BATCH], names) for at in batches]
            return {name: np.concatenate([part[name] for part in parts]) for name in names}
        self._check_work(len(observations))
        try:
            outputs = dict(zip(names, self._session.run(names, {"observation": observations}), strict=True))
        except Exception as error:  # onnxruntime's errors share no narrower base.
            wanted = f"float32 [batch, {observations.shape[1]}]: a batch of any size, with the fields of its card"
            raise AlightError(f"the graph must run on {wanted}.") from error
        for name, values in outputs.items():
            shape = (len(observations), *OUTPUT_SHAPES[name])
            if not isinstance(values, np.ndarray) or values.shape != shape or values.dtype != np.float32:
                raise AlightError(
                    f"the output {name!r} must be float32 [{', '.join(['batch', *map(str, shape[1:])])}]."
                )
            if not np.isfinite(values).all():
                raise AlightError(f"the output {name!r} is not a finite number, so the pilot is damaged.")
        return outputs

    def _actuate(self, thrusters: Array) -> Array:
        return thrusters > 0.5 if self.card.actuator == "switch" else thrusters.clip(0, 1)

    def _check_work(self, drones: int) -> None:
        """A graph can compute with the size of its batch, so each new size is checked."""
        if drones not in self._safe_batches:
            check_work(self._outline, drones, len(self.card.fields))
            self._safe_batches.add(drones)

    def _probe(self) -> None:
        if "thrusters" not in self._outputs:
            raise AlightError("a pilot needs the one input 'observation' and the output 'thrusters'.")
        for drones in (1, 5):
            samples = np.linspace(-1, 1, drones * len(self.card.fields), dtype=np.float32).reshape(drones, -1)
            if np.abs(self.run(samples)["thrusters"] - 0.5).max() > 0.501:
                raise AlightError("the output 'thrusters' must lie between 0 and 1.")


def _open(content: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    # Optimising would run parts of the graph while it opens, trusting the shapes that the file claims.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    options.add_session_config_entry("session.load_model_format", "ONNX")
    try:
        return onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"], enable_fallback=False)
    except Exception as error:  # onnxruntime's errors share no narrower base.
        raise AlightError(DAMAGED) from error
