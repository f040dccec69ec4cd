"""Worked values, through the algorithms themselves: REINFORCE, the one-step actor-critic, A2C, PPO and ACKTR."""

import math
from functools import partial, reduce

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from probes import SEEN, by_state, corridor, maze, tabulate, watch, weights_of
from pytest import approx

from alight.agents.rl.kfac import KFAC, bounded_rate, natural_gradient
from alight.agents.rl.maths import adapted_penalty, clipped_objective, gae
from alight.agents.rl.networks import Critic
from alight.agents.rl.returns import MonteCarloReturns, n_step_transitions
from alight.agents.rl.rollouts import Transitions

ONE = {"drones": 1, "layers": 1, "hidden": 8, "gamma": 0.5, "entropy": 0}
T = torch.tensor


@pytest.mark.parametrize("steps", [1, 2, 3])
def test_reinforce_waits_for_whole_returns_and_does_not_bootstrap(build, steps):
    reinforce = build("reinforce", corridor, **ONE, steps=steps)
    tabulate(reinforce.critic, 7, 7, 7, 7)
    returns = [reinforce.gather()[2].tolist() for _ in range(math.ceil(3 / steps))]
    assert returns[-1] == [1.5, 1, 2] and not any(returns[:-1])


def test_reinforce_weighs_actions_by_the_return_less_the_baseline(build):
    reinforce = build("reinforce", corridor, **ONE, steps=3)
    tabulate(reinforce.actor, 0, 0, 0)
    tabulate(reinforce.critic, 0.5, 1, 3)
    reinforce.actor.head.sample = torch.ones_like
    seen = watch(reinforce.optimiser)
    reinforce.step()
    # Advantages (1, 0, -1), normalised, times the slope of the log-probability, 0.5, over three decisions.
    assert by_state(seen[0], reinforce.actor)[:3, 0] == approx(-T([1, 0, -1]) * 1.5**0.5 * 0.5 / 3, abs=1e-6)
    assert by_state(seen[0], reinforce.critic)[:3, 0] == approx(T([-1, 0, 1]) / 3)


@given(st.lists(st.lists(st.booleans(), min_size=2, max_size=2), min_size=12, max_size=12), st.sampled_from([1, 3, 4]))
def test_returns_match_their_definition_wherever_flights_end(ends, steps):
    ended, reward, label = T(ends), torch.rand(12, 2), torch.arange(24.0).view(12, 2, 1)
    whole = Transitions(label, label, reward, label + 100, ended & (reward > 0.5), ended)
    flights, found, expected, spans = MonteCarloReturns(0.5), {}, {}, n_step_transitions(whole, 0.5)
    for rollout in zip(*(each.split(steps) for each in whole), strict=True):
        observation, _, returns = flights.add(Transitions(*rollout))
        found |= dict(zip(observation[:, 0].tolist(), returns.tolist(), strict=True))
    for step, drone in torch.ones(12, 2).nonzero().tolist():
        last = next((at for at in range(step, 12) if ends[at][drone]), 11)
        total = sum(0.5 ** (at - step) * reward[at, drone].item() for at in range(step, last + 1))
        expected |= {2 * step + drone: total} if ends[last][drone] else {}
        transition = [total, 100 + 2 * last + drone, whole.terminated[last, drone].item() * 1, 0.5 ** (last - step + 1)]
        assert [float(each[step, drone]) for each in spans[2:]] == approx(transition, rel=1e-5)
    assert found == approx(expected, rel=1e-5)


def test_ac_moves_the_value_towards_a_target_that_stays_put(build):
    ac = build("ac", corridor, **ONE | {"gamma": 0.9})
    tabulate(ac.actor, 0, 0)
    tabulate(ac.critic, 1, 2)
    ac.actor.head.sample = torch.ones_like
    actor, critic = watch(ac.actor_optimiser), watch(ac.critic_optimiser)
    ac.step()
    assert T([1, 2]) - 0.1 * by_state(critic[0], ac.critic)[:2, 0] == approx([1.18, 2])
    assert by_state(actor[0], ac.actor)[0, 0].item() == approx(-1.8 * 0.5)


@pytest.mark.parametrize("name", ["a2c", "ppo"])
@pytest.mark.parametrize(("timeout", "advantages"), [(True, [1.25, 1]), (False, [0.75, -1])])
def test_advantages_on_a_timeout_and_on_a_real_end(build, name, timeout, advantages):
    ended = T([[False], [True]])
    worked = gae(torch.ones(2, 1), T([[1.0], [2]]), T([[2.0], [4]]), ended & (not timeout), ended, 0.5, 0.5)
    assert worked[:, 0].tolist() == advantages

    two_steps = partial(corridor, rewards=(1, 1), timeout=timeout)
    algorithm = build(name, two_steps, **ONE, steps=2, gae_lambda=0.5, epochs=1)
    tabulate(algorithm.critic, 1, 2, 4)
    seen = watch(algorithm.optimiser)
    algorithm.step()
    assert -2 * by_state(seen[0], algorithm.critic)[:3, 0] == approx([*advantages, 0])


@pytest.mark.parametrize("name", ["reinforce", "ac", "a2c", "ppo", "acer"])
def test_the_entropy_bonus_pulls_a_sure_policy_back(build, name):
    algorithm = build(name, partial(corridor, rewards=(0,)), **ONE | {"entropy": 0.5}, steps=1)
    tabulate(algorithm.actor, [2.0, 0][: algorithm.actor.head.width])
    tabulate(algorithm.critic, 0)
    seen = watch(getattr(algorithm, "optimiser", None) or algorithm.actor_optimiser)
    algorithm.step()
    p = 1 / (1 + math.exp(-2))
    assert by_state(seen[0], algorithm.actor)[0, 0].item() == approx(0.5 * 2 * p * (1 - p), rel=1e-3)


def ppo_gradient(ppo, old_logit=0.0):
    """With respect to four logits, at the ratios (1.5, 0.5, 1.5, 0.5) and advantages (1, 1, -1, -1)."""
    tabulate(ppo.actor, *T([0.75, 0.25, 0.75, 0.25]).logit().tolist())
    seen, old_log_prob, ones = watch(ppo.optimiser), torch.full((4,), math.log(0.5)), torch.ones(4, 1)
    ppo.learn(T(SEEN[:4]), ones, old_logit * ones, old_log_prob, T([1.0, 1, -1, -1]), torch.zeros(4))
    return 4 * by_state(seen[0], ppo.actor)[:4, 0]


def test_ppo_stops_pushing_a_ratio_that_has_left_the_clip(build):
    assert clipped_objective(T([1.5, 0.5, 1.5, 0.5]), T([1, 1, -1, -1]), 0.2) == approx([1.2, 0.5, -1.5, -0.8])
    assert ppo_gradient(build("ppo", corridor, **ONE, clip=0.2)) == approx([0, -0.375, 0.375, 0], abs=1e-6)


@pytest.mark.parametrize(("target", "weight"), [(0.02, 2), (0.14, 1), (0.5, 0.5)])
def test_ppo_with_a_kl_penalty_pulls_towards_the_old_policy_and_adapts(build, target, weight):
    ppo = build("ppo", corridor, **ONE, objective="kl", kl_target=target)
    assert ppo_gradient(ppo) == approx(T([-0.375, -0.375, 0.375, 0.375]) + T([0.25, -0.25, 0.25, -0.25]))
    assert ppo.penalty["weight"].item() == weight  # the KL is 0.144
    assert [adapted_penalty(1, kl, 3) for kl in (1.9, 2, 4.5, 4.6)] == [0.5, 1, 1, 2]


def test_the_kl_penalty_never_vanishes_and_recovers_from_a_checkpoint_where_it_has():
    assert reduce(lambda weight, _: adapted_penalty(weight, 0, 0.02), range(2000), 1.0) > 0
    assert reduce(lambda weight, _: adapted_penalty(weight, 1, 0.02), range(12), 0.0) > 1
    assert math.isfinite(reduce(lambda weight, _: adapted_penalty(weight, 1, 0.02), range(2000), 1.0))


def test_ppo_reports_how_far_it_has_moved(build):
    ppo = build("ppo", corridor, **ONE, clip=0.3, epochs=1)
    tabulate(ppo.actor, *T([0.75, 0.25, 0.5, 0.55]).logit().tolist())
    tabulate(ppo.critic, 1, 2, 3, 4)
    before, ones = ppo.optimiser.weights.clone(), torch.ones(4, 1)
    figures = ppo.learn(T(SEEN[:4]), ones, 0 * ones, torch.full((4,), math.log(0.5)), torch.ones(4), T([2.0, 4, 6, 8]))
    assert figures["clip_fraction"] == 0.5 and figures["explained_variance"] == approx(0.75)
    assert figures["approx_kl"] == approx(sum(r - 1 - math.log(r) for r in (1.5, 0.5, 1, 1.1)) / 4, rel=1e-4)
    # After one step, the optimiser's running mean is a known share of the gradient.
    assert figures["grad_norm"] == approx(ppo.optimiser.mean.norm().item() / (1 - ppo.settings.momentum))
    assert not torch.equal(before, ppo.optimiser.weights)


def test_kfac_direction_and_its_bound():
    gradient = T([[2.0, 8]])
    direction = natural_gradient(gradient, T([1.0, 4]).diag(), T([[2.0]]), 0)
    assert direction[0] == approx([1, 1])
    assert bounded_rate([direction], [gradient], 0.05, 1) * direction[0] == approx([0.1, 0.1])
    assert bounded_rate([direction], [gradient], 0.05, 0.01) == 0.01


def test_kfac_solves_least_squares_in_one_step_however_the_inputs_are_scaled():
    critic, inputs = Critic([2, 1]), torch.randn(500, 2) * T([10, 0.1]) + 1
    kfac = KFAC(critic, rate=1, damping=0, momentum=0)
    kfac.measure(inputs, lambda value: value)
    kfac.minimise(0.5 * (critic.value(inputs) - (inputs @ T([0.2, -3]) + 1)).square().mean(), kl=1e6)
    assert weights_of(critic) == approx([0.2, -3, 1], abs=0.01)


@pytest.mark.parametrize("kl", [1e-4, 2e-3])
def test_acktr_moves_the_policy_by_about_the_kl_that_it_is_given(build, kl):
    settings = {"actor_kl": kl, "momentum": 0, "damping": 1e-6, "decay": 0, "learning_rate": 10, "steps": 30}
    acktr, seen = build("acktr", maze, drones=2048, layers=1, hidden=13, **settings), torch.eye(13)
    # Only the last layer then moves, and for a uniform policy its Kronecker factors are exact.
    (first, _), (last, _) = acktr.actor.layers
    first.data, last.data = seen.clone(), torch.zeros_like(last)
    before = acktr.actor(seen).detach()
    acktr.step()
    moved = acktr.actor.head.kl(before, acktr.actor(seen).detach()) @ acktr.collector.observation.mean(0)
    assert moved.item() == approx(kl, rel=0.3)
