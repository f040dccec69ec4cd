"""The batched environment as Stable-Baselines3 wants it. Only this module needs that package."""

from pathlib import Path
from typing import Any

import numpy as np
from gymnasium import Wrapper
from gymnasium.vector import AutoresetMode
from stable_baselines3.common.vec_env import VecEnv, VecMonitor
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn

from alight.sim.aids import Env
from alight.sim.env import make_batch
from alight.sim.errors import AlightError
from alight.sim.level_format import Level
from alight.sim.state import Array


def make_sb3(num_envs: int = 1, level: str | Path | Level = "classic", **options: Any) -> VecEnv:
    """Takes the options of `make_vec`. Returns, lengths and the success rate reach Stable-Baselines3's logs."""
    return VecMonitor(Adapter(make_batch(num_envs, level, **options)))


class Adapter(VecEnv):
    """The drones share one environment, so an attribute or a method is the same for all of them."""

    def __init__(self, env: Env) -> None:
        if env.metadata["autoreset_mode"] is not AutoresetMode.SAME_STEP:
            raise AlightError("Stable-Baselines3 restarts a flight in the same step, so leave autoreset_mode out.")
        self.env = env
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)
        self.metadata = env.metadata

    def reset(self) -> Array:
        observations, _ = self.env.reset(seed=self._seeds[0], options=self._options[0])
        self._reset_seeds()
        self._reset_options()
        return np.asarray(observations)

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, info = self.env.step(self._actions)
        over = terminated | truncated
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for drone in over.nonzero()[0]:
            landed = bool(info["landed"][drone])
            infos[drone] = {
                "landed": landed,
                "is_success": landed,
                "outcome": int(info["outcome"][drone]),
                "terminal_observation": info["final_obs"][drone],
                "TimeLimit.truncated": bool(truncated[drone]),
            }
        return observations, rewards.astype(np.float32), over, infos

    def render(self, mode: str | None = None) -> Array | None:
        pictures = self.env.render()
        return None if pictures is None else np.asarray(pictures[0])

    def close(self) -> None:
        self.env.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return self._for_each(getattr(self.env.unwrapped, attr_name), indices)

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        setattr(self.env.unwrapped, attr_name, value)

    def env_method(self, method_name: str, *arguments: Any, indices: VecEnvIndices = None, **named: Any) -> list[Any]:
        return self._for_each(getattr(self.env, method_name)(*arguments, **named), indices)

    def env_is_wrapped(
        self, wrapper_class: type[Wrapper[Any, Any, Any, Any]], indices: VecEnvIndices = None
    ) -> list[bool]:
        return self._for_each(False, indices)

    def _for_each(self, value: Any, indices: VecEnvIndices) -> list[Any]:
        return [value for _ in self._get_indices(indices)]
