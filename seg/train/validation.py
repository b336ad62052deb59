"""Score a new model, and its base, on sentences that it did not train on."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, Generic, NamedTuple, TypeVar

from seg.tools.evaluate import Scores

Sentence = TypeVar("Sentence")
FOLDS = 3
_HOLD_OUT_EVERY, _MOST_HELD_OUT = 20, 1000
_FEWEST_HELD_OUT = 100  # on fewer, chance decides which epoch looks best


class NothingToLearn(ValueError):
    pass


def split_off(sentences: Iterable[Sentence], held_out: list[Sentence]) -> Iterator[Sentence]:
    """Yield those to train on, and collect the others if the corpus can spare enough."""
    for number, sentence in enumerate(sentences, 1):
        if number % _HOLD_OUT_EVERY == 0 and len(held_out) < _MOST_HELD_OUT:
            held_out.append(sentence)
        else:
            yield sentence
    if len(held_out) < _FEWEST_HELD_OUT:
        yield from held_out
        held_out.clear()


class Report(NamedTuple):
    sentences: int
    method: str
    f1: float
    base_f1: float | None

    @property
    def is_worse(self) -> bool:
        return self.base_f1 is not None and round(self.f1, 2) < round(self.base_f1, 2)

    def __str__(self) -> str:
        if not self.sentences:
            return "the corpus is too small to hold any out, so it has no score"
        scores = f"{self.f1:.2f}"
        if self.base_f1 is not None:
            scores = f"{self.base_f1:.2f} for the base model, {scores} adapted"
        return (
            f"F1 on {self.sentences:,} sentences held out from training ({self.method}): {scores}"
        )


@dataclass
class Validation(Generic[Sentence]):
    text_of: Callable[[Sentence], str]
    score: Callable[[Any, Sequence[Sentence]], Scores]  # of a model
    tests: list[tuple[Any, list[Sentence]]] = field(default_factory=list)  # models, unseen text
    method: str = "the development text"

    def prepare(
        self,
        model: Any,
        trained_on: Callable[[], Iterable[Sentence]],
        held_out: Sequence[Sentence],
        fit: Callable[[list[Sentence]], Any] | None,
    ) -> None:
        """With nothing held out, a model is judged by others that `fit` trains the same way."""
        seen = {hash(self.text_of(sentence)) for sentence in trained_on()} if held_out else set()
        if unseen := [
            sentence for sentence in held_out if hash(self.text_of(sentence)) not in seen
        ]:
            self.tests = [(model, unseen)]
        elif fit:
            self.method = f"in {FOLDS} folds"
            for training, fold in self._folds(list(trained_on())):
                with suppress(NothingToLearn):
                    self.tests.append((fit(training), fold))

    def scores(self) -> Scores:
        return sum((self.score(model, unseen) for model, unseen in self.tests), Scores())

    def report(self, base: Any | None) -> Report:
        unseen = [sentence for _, some in self.tests for sentence in some]
        base_f1 = None if base is None else self.score(base, unseen).f1
        return Report(len(unseen), self.method, self.scores().f1, base_f1)

    def _folds(self, sentences: list[Sentence]) -> Iterator[tuple[list[Sentence], list[Sentence]]]:
        """A fold is a stretch of the corpus, as neighbours share terms and would flatter it."""
        distinct = {self.text_of(sentence): sentence for sentence in sentences}
        fold_of = {text: place * FOLDS // len(distinct) for place, text in enumerate(distinct)}
        for fold in range(FOLDS):
            training = [s for s in sentences if fold_of[self.text_of(s)] != fold]
            if training and (held := [s for t, s in distinct.items() if fold_of[t] == fold]):
                yield training, held
