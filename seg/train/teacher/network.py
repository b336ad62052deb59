"""The teacher: the lower layers of a Chinese BERT, with BMES heads and a tag head."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterator, Sequence

import opencc
import torch
from torch import nn
from transformers import AutoTokenizer, BertModel, logging

BASE_MODEL = "google-bert/bert-base-chinese"
MAX_PIECE = 126
# BERT's vocabulary lacks these marks.
_STAND_INS = str.maketrans("“”‘’—―…", "「」『』--⋯")


class Teacher(nn.Module):
    def __init__(
        self, standards: Sequence[str], tags: Sequence[str], base_model: str, layers: int
    ) -> None:
        super().__init__()
        self.standards, self.tags = list(standards), list(tags)
        logging.set_verbosity_error()  # or it lists the upper layers that are left out
        self.bert = BertModel.from_pretrained(
            base_model, num_hidden_layers=layers, add_pooling_layer=False,
            attention_probs_dropout_prob=0.0, hidden_dropout_prob=0.0,
        )  # fmt: skip
        self.output = nn.Linear(self.bert.config.hidden_size, 4 * len(standards) + len(tags))
        self._vocabulary = AutoTokenizer.from_pretrained(base_model).get_vocab()
        self._to_simplified = opencc.OpenCC("t2s"), opencc.OpenCC("tw2s")

    def forward(self, ids: torch.Tensor) -> torch.Tensor:
        """(batch, length + 2) ids -> (batch, length, BMES of each standard, then tags)."""
        states = self.bert(input_ids=ids, attention_mask=ids > 0).last_hidden_state
        scores: torch.Tensor = self.output(states[:, 1:-1])
        return scores

    def encode(self, pieces: Sequence[str]) -> torch.Tensor:
        """One id a character, between [CLS] and [SEP], padded with zeros."""
        vocabulary = self._vocabulary
        rows = []
        for piece in pieces:
            characters = (unicodedata.normalize("NFKC", c).lower() for c in self._simplify(piece))
            ids = [vocabulary.get(c, vocabulary["[UNK]"]) for c in characters]
            rows.append(torch.tensor([vocabulary["[CLS]"], *ids, vocabulary["[SEP]"]]))
        return nn.utils.rnn.pad_sequence(rows, batch_first=True)

    def _simplify(self, piece: str) -> str:
        generic, taiwanese = self._to_simplified
        # Taiwan's variants would damage simplified text, so only traditional text gets them.
        if generic.convert(piece) != piece:
            simplified = taiwanese.convert(piece)
            piece = simplified if len(simplified) == len(piece) else piece
        return piece.translate(_STAND_INS)


def piece_spans(text: str) -> Iterator[tuple[int, int]]:
    """Cut text into stretches of at most MAX_PIECE, at the strongest punctuation in reach."""
    start = 0
    while len(text) - start > MAX_PIECE:
        limit = start + MAX_PIECE
        for marks in ("。！？!?", "；;，", ",、：）》 "):
            end = max(text.rfind(mark, start + 8, limit) for mark in marks) + 1
            if end:
                break
        yield start, end or limit
        start = end or limit
    if start < len(text):
        yield start, len(text)


def batches_by_length(pieces: Sequence[str], characters: int) -> list[list[int]]:
    """Group the indices of pieces so that little of each batch is padding."""
    batches: list[list[int]] = [[]]
    for index in sorted(range(len(pieces)), key=lambda i: len(pieces[i])):
        if batches[-1] and (len(batches[-1]) + 1) * (len(pieces[index]) + 2) > characters:
            batches.append([])
        batches[-1].append(index)
    return batches if pieces else []
