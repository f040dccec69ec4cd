"""A Stable-Baselines3 model as a plain module. Nothing here imports that library."""

from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from torch import Tensor, nn

from alight.sim.errors import AlightError


class StableBaselines(nn.Module):
    """Gives the thrusters in 0..1, or a score for each discrete action, and then the critic's value."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.policy: Any = model.policy
        self.space = model.action_space
        if not any(hasattr(self.policy, part) for part in ("value_net", "q_net", "critic")):
            raise AlightError(f"save_pilot takes PPO, A2C, DQN, SAC, TD3 and DDPG, not {type(model).__name__}.")

    def forward(self, observation: Tensor) -> tuple[Tensor, Tensor]:
        policy = self.policy
        if hasattr(policy, "q_net"):
            q = policy.q_net(observation)
            return q, q.amax(1)
        if hasattr(policy, "critic"):
            action = policy._predict(observation, deterministic=True)
            return (action + 1) / 2, policy.critic.q1_forward(observation, action)
        features = policy.pi_features_extractor(observation)
        outputs = policy.action_net(policy.mlp_extractor.forward_actor(features))
        return self._from_last_layer(outputs), policy.predict_values(observation)

    def _from_last_layer(self, outputs: Tensor) -> Tensor:
        if isinstance(self.space, spaces.MultiBinary):
            return outputs.sigmoid()
        if not isinstance(self.space, spaces.Box):
            return outputs
        if self.policy.squash_output:
            return (outputs.tanh() + 1) / 2
        low, high = outputs.new_tensor(self.space.low), outputs.new_tensor(self.space.high)
        return ((outputs - low) / (high - low)).clamp(0, 1)


class Normalised(nn.Module):
    """A network behind the statistics that `VecNormalize` has gathered."""

    def __init__(self, network: nn.Module, normaliser: Any) -> None:
        super().__init__()
        self.network, self.limit = network, float(normaliser.clip_obs)
        self.mean, self.deviation = normaliser.obs_rms.mean, np.sqrt(normaliser.obs_rms.var + normaliser.epsilon)

    def forward(self, observation: Tensor) -> Any:
        scaled = (observation - observation.new_tensor(self.mean)) / observation.new_tensor(self.deviation)
        return self.network(torch.clamp(scaled, -self.limit, self.limit))
