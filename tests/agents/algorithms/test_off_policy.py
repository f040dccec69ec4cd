"""Worked values, through the algorithms themselves: ACER, DPG, DDPG, TD3 and SAC."""

import math

import pytest
import torch
from gymnasium import spaces
from probes import SEEN, by_state, corridor, flight, maze, tabulate, watch, weights_of
from pytest import approx
from torch import distributions

from alight.agents.algorithms.acer import policy_gradient
from alight.agents.algorithms.dpg import jacobian_times
from alight.agents.rl.heads import GaussianThrottles
from alight.agents.rl.maths import jittered, within_trust_region
from alight.agents.rl.networks import MLP
from alight.agents.rl.replay_buffer import RingBuffer
from alight.agents.rl.returns import NStepTransitions
from alight.agents.rl.target_networks import TargetNetwork

ONE = {"drones": 1, "layers": 1, "hidden": 8, "gamma": 0.5, "entropy": 0, "saturation": 0}
QUICK = {"drones": 16, "steps": 1, "updates": 1, "batch": 16, "warm_up": 0}
T = torch.tensor


def transition(rows=1):
    """From state 0 to state 1, with a reward of 1 and a discount of a half."""
    ones = torch.ones(rows)
    return NStepTransitions(T(SEEN[[0] * rows]), 0 * ones[:, None], ones, T(SEEN[[1] * rows]), ones < 0, ones / 2)


@pytest.mark.parametrize("limit", [0.5, 1.0, 10.0])
def test_acer_truncated_term_and_correction_add_up_to_the_on_policy_gradient(limit):
    policy, behaviour, q = T([0.7, 0.2, 0.1]), T([0.05, 0.35, 0.6]), T([1.0, -2, 4])
    each = [policy_gradient(policy, policy / behaviour, q, T([taken]), q[taken], limit) for taken in range(3)]
    assert behaviour @ torch.stack(each) == approx(q - policy @ q, abs=1e-5)
    # The first action's ratio is 14. A return that is 1 higher than expected counts only `limit` times.
    lucky = policy_gradient(policy, policy / behaviour, q, T([0]), q[0] + 1, limit)
    assert (lucky - each[0])[0].item() == approx(limit / 0.7)


@pytest.mark.parametrize(("behaviour", "first_target"), [(0.25, 1), (1.0, 1.25)])
def test_acer_learns_retrace_targets(build, behaviour, first_target):
    acer = build("acer", corridor, **ONE)
    tabulate(acer.actor, [0.0, 0])
    tabulate(acer.critic, [0.0, 0], [2.0, 0])
    seen = watch(acer.optimiser)
    acer.learn(torch.full((2, 1, 2), behaviour), flight([0, 1, 2], [0, 0], [1.0, 1], terminated=True))
    # 1 + 0.5 (min(1, ratio) (1 - 2) + 1), at the ratios 2 and 0.5.
    assert T([0, 2]) - 2 * by_state(seen[0], acer.critic)[:2, 0] == approx([first_target, 1], abs=1e-4)


def test_acer_stays_near_its_average_policy(build):
    assert within_trust_region(T([3.0, 1]), T([1.0, 0]), 1).tolist() == [1, 1]
    assert within_trust_region(T([-3.0, 1]), T([1.0, 0]), 1).tolist() == [-3, 1]

    def push(bound):
        acer = build("acer", corridor, **ONE, trust_region=bound, tau=0.1)
        tabulate(acer.actor, [0.0, 0])
        tabulate(acer.average.network, [30.0, 0])
        tabulate(acer.critic, [0.0, 0])
        seen = watch(acer.optimiser)
        acer.learn(torch.full((1, 1, 2), 0.5), flight([0, 1], [0], [-1.0], terminated=True))
        assert acer.average.network(T(SEEN[0]))[0].item() == approx(27)
        return by_state(seen[0], acer.actor)[0, 0].item()

    assert [push(100), push(1)] == approx([0.5, 0.125], rel=1e-4)


def test_acer_replays_old_rollouts_with_the_probabilities_of_their_time(build):
    acer, learned = build("acer", corridor, **ONE | {"drones": 64}, steps=1, replays=2, warm_up=0), []
    learn = acer.learn
    acer.learn = lambda behaviour, rollout: (learned.append(behaviour[0, :, 0]), learn(behaviour, rollout))[1]
    for logit in 0.0, 30.0:
        tabulate(acer.actor, [logit, 0], [logit, 0])
        acer.step()
    assert [set(each.round(decimals=1).tolist()) for each in learned[3:]] == [{1}, {0.5, 1}, {0.5, 1}]


def test_dpg_gradient_of_a_linear_policy():
    actor, w, state = MLP([1, 1]), MLP([1, 1]), T([[2.0]])
    w.layers[0][0].data.fill_(3)
    objective = jacobian_times(actor, w, state).detach() * actor(state)
    assert torch.autograd.grad(objective, actor.layers[0][0])[0].item() == 12


@pytest.mark.parametrize("activation", ["relu", "tanh"])
def test_dpg_features_are_the_jacobian_of_the_policy(activation):
    actor, w, inputs = MLP([3, 5, 5, 2], activation), MLP([3, 5, 5, 2]), torch.randn(1, 3)
    for output, found in zip(actor(inputs)[0], jacobian_times(actor, w, inputs)[0], strict=True):
        row = torch.autograd.grad(output, list(actor.parameters()), retain_graph=True)
        assert found.item() == approx(float(torch.cat([each.flatten() for each in row]) @ weights_of(w)), abs=1e-5)


def test_dpg_follows_its_compatible_critic_and_fits_it_to_the_noise(build, monkeypatch):
    dpg = build("dpg", corridor, **ONE, noise=0.5)
    tabulate(dpg.actor, math.atanh(0.5))
    tabulate(dpg.critic, 1, 4)
    dpg.w.layers[-1][1].data.fill_(4)
    monkeypatch.setattr(torch, "randn_like", lambda action: -torch.ones_like(action))
    actor, critic, w = map(watch, (dpg.actor_optimiser, dpg.critic_optimiser, dpg.w_optimiser))
    dpg.step()
    # The tanh's slope is 0.75, so dQ/da = 3, Q = 1 - 0.5 x 3, and the TD error is 1 + 0.5 x 4 + 0.5.
    assert by_state(actor[0], dpg.actor)[0, 0].item() == approx(-3 * 0.75)
    assert by_state(critic[0], dpg.critic)[:2, 0] == approx([-3.5, 0])
    assert by_state(w[0], dpg.w)[0, 0].item() == approx(-3.5 * -0.5 * 0.75)


def test_ddpg_target_comes_from_the_target_networks(build):
    ddpg = build("ddpg", corridor, **ONE)
    tabulate(ddpg.target_actor.network, 0, math.atanh(0.5))
    tabulate(ddpg.target_critic.network, 0, 3, action_slope=2)
    assert ddpg.target(transition()).item() == approx(3)


def test_a_target_starts_from_the_weights_at_its_first_use_and_then_trails():
    live = MLP([1, 1])
    target, weight = TargetNetwork(live, tau=0.1), live.layers[0][0].data
    weight.fill_(0)
    assert target.network.layers[0][0].item() == 0
    weight.fill_(1)
    target.follow()
    assert target.network.layers[0][0].item() == approx(0.1)


@pytest.mark.parametrize("name", ["ddpg", "td3", "sac"])
def test_every_target_trails_its_network(build, name):
    algorithm = build(name, maze, **QUICK, tau=0.25, delay=1)
    targets = {key.removeprefix("target_"): part for key, part in algorithm.parts.items() if "target_" in key}
    before = {key: weights_of(target.network) for key, target in targets.items()}
    algorithm.step()
    for key, target in targets.items():
        live = weights_of(algorithm.parts[key])
        assert not torch.equal(live, before[key])
        assert torch.allclose(weights_of(target.network), before[key].lerp(live, 0.25))


@pytest.mark.parametrize("name", ["ddpg", "td3", "sac"])
def test_the_buffer_fills_with_noisy_actions_before_the_first_update_and_keeps_them(build, name):
    algorithm = build(name, corridor, **QUICK | {"warm_up": 48, "batch": 256})
    assert [bool(algorithm.step()) for _ in range(3)] == [False, False, True]
    [batch] = algorithm.buffer.batches()
    assert set(batch.observation.argmax(1).tolist()) == {0, 1, 2}
    assert batch.action.std() > 0.1


def test_the_ring_keeps_the_newest_rows_whole():
    ring = RingBuffer(5)
    for rows, kept in (range(3), range(3)), (range(3, 7), range(2, 7)), (range(7, 20), range(15, 20)):
        ring.add([T(rows), -T(rows)])
        first, second = ring.sample(200)
        assert set(first.tolist()) == set(kept) and torch.equal(first, -second)


@pytest.mark.parametrize("values", [(4, 3), (3, 4)])
@pytest.mark.parametrize(("name", "target"), [("td3", 2.5), ("sac", 2.6)])
def test_the_lower_of_the_twin_targets_counts(build, name, target, values):
    algorithm = build(name, corridor, **ONE, temperature=0.2)
    algorithm.actor.head.sample = lambda outputs: (torch.zeros(1, 1), T([-1.0]))
    for target_network, value in zip((algorithm.target_critic, algorithm.target_twin), values, strict=True):
        tabulate(target_network.network, 0, value)
    assert algorithm.target(transition()).item() == approx(target)


@pytest.mark.parametrize("name", ["td3", "sac"])
def test_twins_differ_even_when_they_inherit_the_same_weights(build, name):
    weights = {f"q.{key}": each.numpy() for key, each in build(name, maze).critic.state_dict().items()}
    weights |= {f"actor.{key}": each.numpy() for key, each in build(name, maze).actor.state_dict().items()}
    heir = build(name, maze, 1, weights)
    assert 0 < (weights_of(heir.critic) - weights_of(heir.twin)).abs().max() < 0.1


def test_td3_smooths_the_target_action_with_clipped_noise(build):
    assert jittered(T([0.5, 0.9]), T([0.6, 0.6]), 0.2) == approx([0.7, 1])
    td3 = build("td3", corridor, **ONE, target_noise=0.6, noise_clip=0.2)
    tabulate(td3.target_actor.network, 0, math.atanh(0.5))
    for target_network in td3.target_critic, td3.target_twin:
        tabulate(target_network.network, 0, action_slope=2)
    actions = td3.target(transition(200)) - 1
    assert (actions.min().item(), actions.max().item()) == approx((0.3, 0.7), abs=1e-6)


def test_td3_moves_its_actor_only_at_every_third_update(build):
    td3, moved = build("td3", maze, **QUICK, delay=3), []
    for _ in range(6):
        before = weights_of(td3.actor)
        td3.step()
        moved.append(not torch.equal(before, weights_of(td3.actor)))
    assert moved == [False, False, True] * 2


def test_sac_log_density_includes_the_squashing():
    outputs = T([0.5, -0.3, -1, -0.5]).expand(100, 4)
    action, log_prob = GaussianThrottles(spaces.Box(0, 1, (2,))).sample(outputs)
    gaussian = distributions.Normal(outputs[:, :2], outputs[:, 2:].exp())
    squashed = distributions.TransformedDistribution(gaussian, distributions.TanhTransform())
    assert log_prob == approx(squashed.log_prob(action).sum(-1), abs=1e-3)


@pytest.mark.parametrize(("target_entropy", "rises"), [(-4, False), (0, True)])
def test_sac_is_paid_for_entropy_at_a_temperature_that_adapts(build, target_entropy, rises):
    sac = build("sac", corridor, **ONE | QUICK, temperature=0.2, target_entropy=target_entropy)
    tabulate(sac.actor, [0.0, -4])
    for critic in sac.critic, sac.twin:
        tabulate(critic, 0)
    seen, _ = watch(sac.actor_optimiser), watch(sac.critic_optimiser)
    sac.step()
    # A narrow Gaussian's entropy is its log deviation plus 1.42.
    assert by_state(seen[0], sac.actor)[0, 1].item() == approx(-0.2, abs=1e-3)
    assert sac.temperature.value > 0.2 if rises else sac.temperature.value < 0.2
