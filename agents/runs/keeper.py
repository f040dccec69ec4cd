"""Keeps a run's work in the store: generations, results, learned levels and checkpoints."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from alight.agents.runs import checkpoint
from alight.agents.runs.learner import Learner
from alight.models.card import Card
from alight.models.learned import LEARNED_RATE, Learned, tagged
from alight.models.promotion import Trial, landing_rate, mean_score
from alight.models.record import Generation
from alight.models.stamp import stamped
from alight.models.store import Store

if TYPE_CHECKING:
    from alight.models.judge import Verdict

SAVE_EVERY_S = 2.0


class Candidate:
    """The learner's weights at one moment, as the generation that they will be once they have been judged."""

    def __init__(self, card: Card, content: bytes, seconds: float) -> None:
        self.card, self.content = card, content
        self.generation = Generation(card.generation, card.decisions, seconds, flights=card.flights)


class Keeper:
    def __init__(self, learner: Learner, store: Store, run_seconds: Callable[[], float]) -> None:
        """Stores a new pilot's first generation, or begins a new lineage for one that has gone back."""
        self._learner, self._store, self._run_seconds = learner, store, run_seconds
        self._plan = plan = learner.plan
        self._levels = {level.name: level for level in plan.all_levels}
        self.record = replace(plan.record, hidden=plan.settings.hidden)
        self._saved_at = 0.0
        if not self.record.generations:
            self._keep(self._first(), None, best=True)
        elif plan.origin:
            self.record = replace(self.record, lineage=self.record.lineage + 1, restart_from=None)
            self.save()

    def candidate(self) -> Candidate:
        card = self._learner.card(self.record.latest + 1 if self.record.generations else 0)
        return Candidate(card, self._learner.export(card), self._seconds())

    def note(self, verdict: Verdict, candidate: Candidate | None) -> None:
        if verdict.standing:
            best = candidate.card.generation if candidate and verdict.won else self.record.best
            self.record = replace(self.record, learned=self._learned_after(verdict.standing, best))
        results = {self._levels[name].identity: result for name, result in verdict.results.items()}
        self.record = self.record.with_results(
            {identity: replace(result, level=self._plain_name(result.level)) for identity, result in results.items()}
        )
        if candidate:
            self._keep(candidate, verdict.trial, verdict.won)
        else:
            self._save_record()

    def save_if_due(self) -> None:
        if self._run_seconds() - self._saved_at > SAVE_EVERY_S:
            self.save()

    def save(self) -> None:
        self._saved_at = self._run_seconds()
        checkpoint.save(self._store.folder(self._plan.name), self._learner.state(self._seconds(), self.record.lineage))
        self._save_record()

    def _first(self) -> Candidate:
        """Networks that have given up fields fly worse at first, so the one to beat is the pilot that they are from."""
        plan = self._plan
        if plan.origin and plan.card and set(plan.card.fields) - set(plan.fields):
            return Candidate(replace(plan.card, generation=0), plan.origin, self._seconds())
        return self.candidate()

    def _keep(self, candidate: Candidate, trial: Trial | None, best: bool) -> None:
        generation = candidate.generation
        learned = self._learned_after(trial or {}, generation.number)
        content = stamped(candidate.content, candidate.card.having_learned(list(learned.values())))
        generation = replace(generation, size=len(content))
        if trial:
            generation = replace(generation, landing_rate=landing_rate(trial), score=mean_score(trial))
        self.record = replace(
            self.record,
            generations=(*self.record.generations, generation),
            best=generation.number if best else self.record.best,
        )
        self._save_record(content)

    def _learned_after(self, trial: Trial, generation: int) -> dict[str, Learned]:
        landed = [self._levels[name] for name, flights in trial.items() if flights.landing_rate >= LEARNED_RATE]
        return self.record.learned | {
            level.identity: Learned.of(replace(level, name=self._plain_name(level.name)), generation)
            for level in landed
            if not self.record.has_learned(level)
        }

    def _plain_name(self, name: str) -> str:
        """Without the tag that tells two levels of one name apart within the run."""
        return name.removesuffix(tagged("", self._levels[name].identity))

    def _seconds(self) -> float:
        return self._learner.seconds + self._run_seconds()

    def _save_record(self, newest: bytes | None = None) -> None:
        counters = self._learner.counters
        record = replace(self.record, seconds=self._seconds(), decisions=counters.decisions, flights=counters.flights)
        self.record = self._store.save(record, newest)
