"""Ours and the peers, each as a function of a referee, a seed and settings."""

import contextlib
import io
import tempfile
from pathlib import Path

import gymnasium
import numpy as np
import stable_baselines3 as sb3
import torch
from referee import Finished, PeerPilot
from rsl_rl.runners import OnPolicyRunner
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.noise import ActionNoise
from stable_baselines3.common.vec_env import VecEnv, VecNormalize
from tensordict import TensorDict

from alight.agents.plan import Request, plan
from alight.agents.runs.learner import Learner
from alight.agents.runs.wrappers import Mirror, Practice
from alight.models.pilot import Pilot
from alight.models.store import Store

FOREVER = 10**9


def run(runner, referee, seed, settings):
    """`runner` is a library and an algorithm, such as "sb3 ppo"."""
    library, algorithm = runner.split()[:2]
    settings = dict(settings)
    torch.set_num_threads(settings.pop("threads", 1))
    with contextlib.suppress(Finished):
        {"alight": ours, "sb3": baselines, "rsl_rl": rsl}[library](algorithm, referee, seed, settings)
    return referee.result


def ours(algorithm, referee, seed, settings):
    with tempfile.TemporaryDirectory() as folder:
        store = Store(Path(folder))
        request = Request("racer", algorithm, referee.level.name, seed, settings=settings)
        learner = Learner(plan(request, store), store)
        with learner.context.cleanup:
            referee.start()
            while True:
                learner.algorithm.step()
                referee.tick(lambda: Pilot(learner.export(0, [])))


def world(referee, settings, continuous):
    """The batched environment, with our aids if the settings give a chance to retry."""
    drones, retry, close = settings.pop("drones"), settings.pop("retry", None), settings.pop("close", None)
    env = gymnasium.make_vec("alight.sim.env:Alight-v0", drones, level=referee.level, continuous=continuous)
    return (env, False) if retry is None else (Mirror(Practice(env, retry, close)), True)


class BaselinesEnv(VecEnv):
    def __init__(self, env, seed):
        self.env, self.first_seed = env, seed
        super().__init__(env.num_envs, env.single_observation_space, env.single_action_space)

    def reset(self):
        return self.env.reset(seed=self.first_seed)[0]

    def step_async(self, actions):
        self.actions = actions

    def step_wait(self):
        seen, rewards, terminated, truncated, info = self.env.step(self.actions)
        done, infos = terminated | truncated, [{}] * self.num_envs
        for at in done.nonzero()[0]:
            infos[at] = {"terminal_observation": info["final_obs"][at], "TimeLimit.truncated": truncated[at]}
        return seen, rewards.astype(np.float32), done, infos

    def get_attr(self, name, indices=None):
        return [getattr(self.env, name)] * self.num_envs

    def env_is_wrapped(self, wrapper, indices=None):
        return [False] * self.num_envs

    def close(self):
        self.env.close()

    set_attr = env_method = None


class BatchedNoise(ActionNoise):
    """Gaussian noise drawn for all drones at once, where the library would loop over them."""

    def __init__(self, deviation, drones):
        self.deviation, self.drones = deviation, drones

    def __call__(self):
        return np.random.normal(0, self.deviation, (self.drones, 3))

    def reset(self, indices=None):
        pass


def baselines(algorithm, referee, seed, settings):
    env, mirror = world(referee, settings, algorithm in ("sac", "td3", "ddpg"))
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
    env, as_trained = BaselinesEnv(env, seed), np.asarray
    if settings.pop("normalise", False):
        env = VecNormalize(env, norm_reward=False)
        as_trained = env.normalize_obs
    model = getattr(sb3, algorithm.upper())("MlpPolicy", env, seed=seed, policy_kwargs=policy, **settings)
    model.set_logger(Logger(None, []))
    # Checking every distribution's arguments is a cost that a careful user turns off.
    torch.distributions.Distribution.set_default_validate_args(False)
    pilot = PeerPilot(lambda seen: model.predict(as_trained(seen), deterministic=True)[0], referee.level, mirror)

    class Timing(sb3.common.callbacks.BaseCallback):
        def _on_training_start(self):
            if noise:
                model.action_noise = BatchedNoise(noise, env.num_envs)
            referee.start()

        def _on_rollout_start(self):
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
    env, mirror = world(referee, settings, True)
    env = RslEnv(env, seed, settings.pop("switches", False))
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

    @torch.inference_mode()
    def act(seen):
        return env.throttles(runner.alg.actor(TensorDict({"policy": torch.from_numpy(seen)}, [len(seen)])))

    pilot = PeerPilot(act, referee.level, mirror)
    runner.iteration_callbacks.append(lambda *figures: referee.tick(lambda: pilot))
    referee.start()
    runner.learn(FOREVER)
