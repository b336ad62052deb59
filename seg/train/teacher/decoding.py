"""Turn the teacher's scores into labelled text."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

import numpy as np
import torch
from torch import Tensor
from torchcrf import CRF

from seg.train.teacher.lessons import ENTITIES, TAGS
from seg.train.teacher.network import Teacher, batches_by_length, piece_spans

_ILLEGAL = -1e4


def decode(teacher: Teacher, lines: Sequence[str], scores: Tensor) -> dict[str, list[str]]:
    """Take (characters, outputs) scores of the lines less their spaces. Return corpora by kind."""
    heads, labelled = teacher.by_head(scores), {}
    text = "".join("".join(lines).split())
    breaks = {0, *accumulate(len(run) for line in lines for run in line.split())}
    for standard in heads.keys() & {"pku", "ud"}:
        odds = cut_odds(heads[standard], teacher.heads[standard])
        cuts = sorted(breaks.union((np.flatnonzero(odds > 0) + 1).tolist()))
        words = [text[start:end] for start, end in pairwise(cuts)]
        if standard == "pku":
            sums = np.pad(heads[TAGS].log_softmax(1).double().cumsum(0).numpy(), ((1, 0), (0, 0)))
            best = np.diff(sums[cuts], axis=0).argmax(1)
            words = [f"{w}/{teacher.heads[TAGS][t]}" for w, t in zip(words, best, strict=True)]
        ends = [index for index, cut in enumerate(cuts) if cut in breaks]  # a space ends a line
        labelled[standard] = [" ".join(words[start:end]) for start, end in pairwise(ends)]
    if ENTITIES in heads:
        labelled[ENTITIES] = list(_entity_rows(lines, heads[ENTITIES], teacher.heads[ENTITIES]))
    return labelled


def cut_odds(scores: Tensor, labels: Sequence[str]) -> np.ndarray:
    """Return each gap's log odds of a cut. Both neighbours vote: E or S before, B or S after."""

    def odds(wanted: str) -> Tensor:
        chosen = torch.tensor([label in wanted for label in labels])
        return scores[:, chosen].logsumexp(1) - scores[:, ~chosen].logsumexp(1)

    return ((odds("ES")[:-1] + odds("BS")[1:]) / 2).numpy()


def _entity_rows(lines: Sequence[str], scores: Tensor, labels: Sequence[str]) -> Iterator[str]:
    texts = ["".join(line.split()) for line in lines]
    pieces = [text[start:end] for text in texts for start, end in piece_spans(text)]
    by_piece, crf = scores.split([*map(len, pieces)]), _legal_paths(labels)
    best: dict[int, list[int]] = {}
    for batch in batches_by_length(pieces, 20_000):
        padded = torch.nn.utils.rnn.pad_sequence([by_piece[index] for index in batch])
        mask = torch.arange(len(padded))[:, None] < torch.tensor([len(pieces[i]) for i in batch])
        best |= dict(zip(batch, crf.decode(padded, mask), strict=True))
    found = (labels[label] for index in range(len(pieces)) for label in best[index])
    for line in filter(str.strip, lines):
        spans, start = [], 0
        for at in (at for at, letter in enumerate(line) if not letter.isspace()):
            position, _, kind = next(found).partition("-")
            start = at if position in "BS" else start
            spans += [[start, at + 1, kind]] * (position in "ES")
        yield json.dumps({"text": line, "entities": spans}, ensure_ascii=False)


@torch.no_grad()
def _legal_paths(labels: Sequence[str]) -> CRF:
    begins, ends = (
        torch.tensor([label[0] in kinds for label in labels]) for kinds in ("BSO", "ESO")
    )
    same_type = torch.tensor([[a[1:] == b[1:] for b in labels] for a in labels])
    crf = CRF(len(labels)).requires_grad_(False)
    crf.transitions[:] = _ILLEGAL * ~torch.where(ends[:, None], begins, ~begins & same_type)
    crf.start_transitions[:], crf.end_transitions[:] = _ILLEGAL * ~begins, _ILLEGAL * ~ends
    return crf
