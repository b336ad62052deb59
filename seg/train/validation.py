"""Compare an adapted model with its base, on sentences that it did not train on."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple, TypeVar

Sentence = TypeVar("Sentence")
FOLDS = 3


class WorseModel(ValueError):
    """Adapting did harm, so nothing was written."""

    __module__ = "seg.train"


class Comparison(NamedTuple):
    before: float
    after: float
    sentences: int
    method: str

    def __str__(self) -> str:
        return (
            f"F1 on {self.sentences:,} sentences held out from training ({self.method}): "
            f"{self.before:.2f} for the base model, {self.after:.2f} adapted"
        )

    def check(self, output: object) -> None:
        if round(self.after, 2) < round(self.before, 2):
            raise WorseModel(
                f"{output} was not written, since adapting made it worse. {self}. Correct more "
                "sentences, or pass --allow-worse (allow_worse=True)"
            )


def folds(
    sentences: Sequence[Sentence], text_of: Callable[[Sentence], str]
) -> list[tuple[list[Sentence], list[Sentence]]]:
    """Return (training, held out) pairs that hold each distinct sentence out once.

    A fold is a stretch of the corpus, since neighbours share their terms and would flatter it.
    """
    distinct = {text_of(sentence): sentence for sentence in sentences}
    fold_of = {text: place * FOLDS // len(distinct) for place, text in enumerate(distinct)}
    pairs = [
        (
            [sentence for sentence in sentences if fold_of[text_of(sentence)] != fold],
            [sentence for text, sentence in distinct.items() if fold_of[text] == fold],
        )
        for fold in range(FOLDS)
    ]
    return [pair for pair in pairs if all(pair)]
