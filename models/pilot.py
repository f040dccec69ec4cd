"""A pilot file, ready to fly."""

from pathlib import Path
from tempfile import TemporaryDirectory
from threading import Timer
from typing import NamedTuple

import numpy as np
import onnxruntime

from alight.models.card import METADATA_KEY, Card
from alight.sim.errors import AlightError
from alight.sim.files import naming, read_bytes
from alight.sim.level_format import Level
from alight.sim.sensors import Observer
from alight.sim.state import Array, State

LARGEST_FILE = 16 * 1024 * 1024
LONGEST_PROBE_S = 5.0
OUTPUT_SHAPES = {"thrusters": (3,), "probabilities": (3,), "value": ()}


class Thought(NamedTuple):
    throttles: Array  # [drones, 3], for World.advance
    probabilities: Array  # [drones, 3]: how much it wants each thruster
    value: Array | None  # [drones]; None without a critic


class Pilot:
    """One generation. The file is checked whole on opening, so a pilot that opens can fly."""

    def __init__(self, content: bytes, name: str = "pilot") -> None:
        self.content, self.name = content, name
        self._session = _open(content)
        metadata = self._session.get_modelmeta().custom_metadata_map
        if METADATA_KEY not in metadata:
            raise AlightError("this ONNX file has no Alight card, so it is not a pilot. See docs/python.md to add one.")
        self.card = Card.from_json(metadata[METADATA_KEY])
        self.observe = Observer(self.card.fields)
        self._outputs = [each.name for each in self._session.get_outputs() if each.name in OUTPUT_SHAPES]
        self._probe()

    def __reduce__(self) -> tuple[object, ...]:
        return Pilot, (self.content, self.name)

    @classmethod
    def load(cls, path: Path, name: str | None = None) -> "Pilot":
        with naming(path):
            return cls(read_bytes(path, LARGEST_FILE), name or path.stem)

    @property
    def has_critic(self) -> bool:
        return "value" in self._outputs

    def begin(self) -> "Pilot":
        """The pilot for a new flight. A file remembers nothing, so it serves them all."""
        return self

    def throttles(self, level: Level, state: State) -> Array:
        """[drones, 3]: what to hold for the next `card.frames_per_decision` frames."""
        return self._actuate(self.run(self.observe(level, state), ["thrusters"])["thrusters"])

    def think(self, level: Level, state: State) -> Thought:
        outputs = self.run(self.observe(level, state))
        thrusters = outputs["thrusters"]
        return Thought(self._actuate(thrusters), outputs.get("probabilities", thrusters), outputs.get("value"))

    def run(
        self, observations: Array, names: list[str] | None = None, options: onnxruntime.RunOptions | None = None
    ) -> dict[str, Array]:
        """The graph's own outputs, by name."""
        names = names or self._outputs
        try:
            outputs = dict(zip(names, self._session.run(names, {"observation": observations}, options), strict=True))
        except Exception as error:  # onnxruntime's errors share no narrower base.
            if options and options.terminate:
                raise AlightError(f"the graph has not answered in {LONGEST_PROBE_S:g} s, so it cannot fly.") from error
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

    def _probe(self) -> None:
        if [each.name for each in self._session.get_inputs()] != ["observation"] or "thrusters" not in self._outputs:
            raise AlightError("a pilot needs the one input 'observation' and the output 'thrusters'.")
        options = onnxruntime.RunOptions()
        watchdog = Timer(LONGEST_PROBE_S, setattr, (options, "terminate", True))
        watchdog.start()
        try:
            for drones in (1, 5):
                samples = np.linspace(-1, 1, drones * len(self.card.fields), dtype=np.float32).reshape(drones, -1)
                if np.abs(self.run(samples, options=options)["thrusters"] - 0.5).max() > 0.501:
                    raise AlightError("the output 'thrusters' must lie between 0 and 1.")
        finally:
            watchdog.cancel()


def _open(content: bytes) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    options.log_severity_level = 4
    # A graph may name other files to take its weights from. It is shown an empty folder.
    with TemporaryDirectory() as nowhere:
        options.add_session_config_entry("session.model_external_initializers_file_folder_path", nowhere)
        try:
            return onnxruntime.InferenceSession(content, options, ["CPUExecutionProvider"], enable_fallback=False)
        except Exception as error:  # onnxruntime's errors share no narrower base.
            raise AlightError("not a whole, self-contained ONNX file. Export or copy the pilot again.") from error
