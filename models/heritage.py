"""What passes between a pilot's record and its file: the levels that it has learned, its reward and its history.

A stored generation holds no time, so that the same seed gives the same file. Its time joins it when it leaves.
"""

from dataclasses import replace

from alight.models.card import Card
from alight.models.learned import by_identity
from alight.models.record import Record
from alight.sim.rewards import Reward, load_reward


def record_from(name: str, card: Card) -> Record:
    """The record of a new pilot that starts as this file, before it has any generation."""
    return Record(
        name=name,
        algorithm=card.algorithm,
        reward=_reward_of(card),
        decisions=card.decisions,
        flights=card.flights,
        seconds=card.seconds,
        learned=by_identity(card.learned_levels),
    )


def card_from(record: Record, card: Card) -> Card:
    """The card of one of the record's generations, completed from the record if that has anything to add."""
    completed = _completed(record, card)
    return card if record_from("", completed) == record_from("", card) else completed


def _completed(record: Record, card: Card) -> Card:
    if card.generation == record.best:
        card = card.having_learned(list(record.learned.values()))
    else:
        by_then = {identity: each for identity, each in record.learned.items() if each.generation <= card.generation}
        card = card.having_learned(list((by_identity(card.learned_levels) | by_then).values()))
    if card.generation == record.best or card.own_reward is None:
        card = replace(card, own_reward=record.reward)
    generation = record.generation(card.generation)
    return replace(card, seconds=generation.seconds, flights=generation.flights)


def _reward_of(card: Card) -> dict[str, float]:
    if card.own_reward is not None:
        return card.own_reward
    # The background trainer turns to `polish` by itself, so on such a card it is not a choice of the player's.
    usual = _paying(card.reward) in (_paying(load_reward()), _paying(load_reward("polish")))
    return {} if usual else card.reward


def _paying(reward: Reward) -> dict[str, float]:
    return {term: weight for term, weight in reward.items() if weight}
