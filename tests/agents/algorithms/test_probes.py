"""What holds for all twelve."""

import io

import numpy as np
import pytest
import torch
from probes import FORK_OFF, FORK_ON, SEEN, TRUE_VALUES, Maze, weights_of

from alight.agents.catalogue import ALGORITHMS
from alight.agents.rl.optimiser import DivergedError

IN_ONE_PROCESS = [name for name in ALGORITHMS if name not in ("a3c", "dppo")]
SMALL = {"gamma": 0.5, "drones": 64, "steps": 2, "hidden": 16, "batch": 128, "minibatch": 128, "warm_up": 128}
SMALL |= {"updates": 2, "decay": 4000, "temperature": 1e-3}
# The one-step methods see half as much in a step, with smaller rates.
STEPS = {"ac": 600, "dpg": 600}
# A critic that takes the action as an input must find that its worth turns round between the forks.
WIDER = {"hidden": 48, "noise": 1.0, "batch": 256, "decay": 16_000}
OWN = {"dpg": {"actor_rate": 3e-3}, "ddpg": WIDER, "td3": WIDER}


def learned(algorithm):
    """The chance of `on` and the value, in each state, under the policy's own best action."""
    seen, head, critic = torch.from_numpy(SEEN), algorithm.actor.head, algorithm.critic
    outputs = algorithm.actor(seen)
    if hasattr(head, "action"):
        action = head.action(outputs)
        return (action[:, 0] + 1) / 2, critic.q(seen, action) if critic.kind == "q" else critic.value(seen)
    on = outputs.sigmoid()[:, 0] if head.width == 1 else outputs.softmax(-1)[:, 1]
    return on, critic(seen).gather(1, outputs.argmax(1, keepdim=True) * (critic.kind == "q_each"))[:, 0]


@pytest.mark.parametrize("name", ALGORITHMS)
def test_learns_a_delayed_reward_and_bootstraps_timeouts_but_not_ends(build, name):
    algorithm = build(name, Maze, **SMALL | OWN.get(name, {}))
    for _ in range(STEPS.get(name, 200)):
        algorithm.step()
    with torch.no_grad():
        on, value = learned(algorithm)
    assert on[FORK_ON] > 0.85 and on[FORK_OFF] < 0.15
    assert value.tolist() == pytest.approx(list(TRUE_VALUES.values()), abs=0.2)


@pytest.mark.parametrize("name", IN_ONE_PROCESS)
def test_the_same_seed_gives_the_same_weights(build, name):
    def trained(seed):
        algorithm = build(name, Maze, seed, **SMALL)
        for _ in range(5):
            algorithm.step()
        return weights_of(algorithm.actor)

    assert torch.equal(trained(1), trained(1))
    assert not torch.equal(trained(1), trained(2))


@pytest.mark.parametrize("name", IN_ONE_PROCESS)
def test_parts_hold_all_that_was_learned(build, name):
    """With the same experience to come, a restored algorithm goes on exactly as the original does."""
    original, restored, file = build(name, Maze, 1, **SMALL), build(name, Maze, 2, **SMALL), io.BytesIO()
    for _ in range(5):
        original.step()
    torch.save({key: dict(part.state_dict()) for key, part in original.parts.items()}, file)
    for key, state in torch.load(io.BytesIO(file.getvalue()), weights_only=True).items():
        restored.parts[key].load_state_dict(state)
    for algorithm in original, restored:
        unused = build(name, Maze, 3, **SMALL)
        vars(algorithm).update(
            {key: each for key, each in vars(unused).items() if key in ("collector", "counters", "buffer", "flights")}
        )
        for _ in range(3):
            algorithm.step()
    assert torch.equal(weights_of(original.actor), weights_of(restored.actor))
    assert torch.equal(weights_of(original.critic), weights_of(restored.critic))


@pytest.mark.parametrize("name", IN_ONE_PROCESS)
def test_a_loss_that_is_not_finite_stops_training(build, name):
    class Poisoned(Maze):
        def step(self, actions):
            seen, reward, *rest = super().step(actions)
            return seen, reward * np.nan, *rest

    algorithm = build(name, Poisoned, **SMALL)
    with pytest.raises(DivergedError):
        for _ in range(5):
            algorithm.step()
    assert weights_of(algorithm.actor).isfinite().all()
