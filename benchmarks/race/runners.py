"""Ours and the peers, each as a function of a referee, a seed and settings."""

import contextlib
import io
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import stable_baselines3 as sb3
import torch
from referee import Finished, PeerPilot
from rsl_rl.runners import OnPolicyRunner
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.noise import ActionNoise
from stable_baselines3.common.vec_env import VecNormalize
from tensordict import TensorDict

from alight.agents.plan import Request, plan
from alight.agents.rl.weight_average import WeightAverage
from alight.agents.runs.learner import Learner
from alight.models.pilot import Pilot
from alight.models.store import Store
from alight.sim.sb3 import Adapter

FOREVER = 10**9


def run(runner, referee, seed, settings):
    """`runner` is a library and an algorithm, such as "sb3 ppo"."""
    library, algorithm = runner.split()[:2]
    torch.set_num_threads(1)
    with contextlib.suppress(Finished):
        {"alight": ours, "sb3": baselines, "rsl_rl": rsl}[library](algorithm, referee, seed, dict(settings))
    return referee.result


def learner_for(request):
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder))
        return Learner(plan(request, store), store)


def ours(algorithm, referee, seed, settings):
    learner = learner_for(Request("racer", algorithm, referee.level, seed, settings=settings))
    with learner.context.cleanup:
        referee.start()
        while True:
            learner.step()
            referee.tick(lambda: Pilot(learner.export(learner.card(0))))


def curriculum_for(referee, settings, actions):
    """What makes our own environments, so a peer has the same worlds, fields and reward.

    It has our aids if the settings give any of them.
    """
    aids = {key: settings.pop(key) for key in ("retry", "close", "caution", "average") if key in settings}
    request = Request("racer", "ppo", referee.level, 0, settings=aids, textbook=not aids)
    return replace(learner_for(request).curriculum, actions=actions)


class BatchedNoise(ActionNoise):
    """Gaussian noise drawn for all drones at once, where the library would loop over them."""

    def __init__(self, deviation, drones):
        self.deviation, self.drones = deviation, drones

    def __call__(self):
        return np.random.normal(0, self.deviation, (self.drones, 3))

    def reset(self, indices=None):
        pass


def baselines(algorithm, referee, seed, settings):
    curriculum = curriculum_for(referee, settings, "switches" if algorithm in ("ppo", "a2c") else "throttles")
    env, as_trained = Adapter(curriculum(settings.pop("drones"))), np.asarray
    policy = {}
    if "hidden" in settings:
        policy = {"net_arch": [settings.pop("hidden")] * 2, "activation_fn": torch.nn.ReLU}
        if not settings.get("use_rms_prop", algorithm == "a2c"):
            policy["optimizer_class"] = torch.optim.Adam
            policy["optimizer_kwargs"] = {"betas": (settings.pop("momentum", 0.9), 0.99), "fused": True}
        settings.pop("momentum", None)
    noise = settings.pop("noise", None)
    if "minibatches" in settings:
        settings["batch_size"] = env.num_envs * settings["n_steps"] // settings.pop("minibatches")
    if settings.pop("normalise", False):
        env = VecNormalize(env, norm_reward=False)
        as_trained = env.normalize_obs
    model = getattr(sb3, algorithm.upper())("MlpPolicy", env, seed=seed, policy_kwargs=policy, **settings)
    model.set_logger(Logger(None, []))
    # Checking every distribution's arguments is a cost that a careful user turns off.
    torch.distributions.Distribution.set_default_validate_args(False)
    average = WeightAverage(model.policy, curriculum.aids.average)
    pilot = PeerPilot(lambda seen: average.network.predict(as_trained(seen), deterministic=True)[0], curriculum)

    class Timing(sb3.common.callbacks.BaseCallback):
        def _on_training_start(self):
            if noise:
                model.action_noise = BatchedNoise(noise, env.num_envs)
            referee.start()

        def _on_rollout_start(self):
            if model.num_timesteps:
                average.follow()
            referee.tick(lambda: pilot)

        def _on_step(self):
            return True

    model.learn(FOREVER, Timing(), log_interval=None)


class RslEnv:
    """rsl_rl's actions are Gaussian. They become throttles, or switches by their sign."""

    num_actions, max_episode_length, device, cfg = 3, 225, "cpu", None

    def __init__(self, env, seed, switches):
        self.env, self.num_envs, self.switches = env, env.num_envs, switches
        self.seen = env.reset(seed=seed)[0]

    def get_observations(self):
        return TensorDict({"policy": torch.from_numpy(self.seen)}, [self.num_envs])

    def throttles(self, actions):
        return actions.numpy() > 0 if self.switches else (actions.numpy() + 1) / 2

    def step(self, actions):
        self.seen, rewards, terminated, truncated, _ = self.env.step(self.throttles(actions))
        rewards, done = torch.from_numpy(rewards).float(), torch.from_numpy(terminated | truncated)
        return self.get_observations(), rewards, done, {"time_outs": torch.from_numpy(truncated)}


def rsl(algorithm, referee, seed, settings):
    torch.manual_seed(seed)
    curriculum = curriculum_for(referee, settings, "throttles")
    env = RslEnv(curriculum(settings.pop("drones")), seed, settings.pop("switches", False))
    model = {"class_name": "MLPModel", "obs_normalization": settings.pop("normalise", False)}
    if "hidden" in settings:
        model |= {"hidden_dims": [settings.pop("hidden")] * 2, "activation": "relu"}
    distribution = {"class_name": "GaussianDistribution", "init_std": settings.pop("deviation", 1.0)}
    config = {
        "num_steps_per_env": settings.pop("steps"),
        "obs_groups": {"actor": ["policy"], "critic": ["policy"]},
        "check_for_nan": False,
        "actor": {**model, "distribution_cfg": distribution},
        "critic": dict(model),
        "algorithm": {"class_name": "PPO", **settings},
    }
    with contextlib.redirect_stdout(io.StringIO()):
        runner = OnPolicyRunner(env, config)
    runner.logger.log = lambda **figures: None

    average = WeightAverage(runner.alg.actor, curriculum.aids.average)

    @torch.inference_mode()
    def act(seen):
        return env.throttles(average.network(TensorDict({"policy": torch.from_numpy(seen)}, [len(seen)])))

    pilot = PeerPilot(act, curriculum)
    runner.iteration_callbacks += [lambda *figures: average.follow(), lambda *figures: referee.tick(lambda: pilot)]
    referee.start()
    runner.learn(FOREVER)
