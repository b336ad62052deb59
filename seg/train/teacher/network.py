"""The teacher: a Chinese BERT that also reads word lists, with a head for each kind of label."""

from __future__ import annotations

import math
import unicodedata
from collections.abc import Iterator, Mapping, Sequence

import opencc
import torch
from torch import Tensor, nn
from transformers import AutoTokenizer, BertModel, logging

from seg.lexicon.lexicon import prefixes_of

BASE_MODEL = "google-bert/bert-base-chinese"
MAX_PIECE = 126
FROZEN_LAYERS = 2  # the word lists enter above these, so no gradient has to pass through them
# BERT's vocabulary lacks these marks.
_STAND_INS = str.maketrans("“”‘’—―…", "「」『』--⋯")
# A character is the first, a middle or the last of a listed word of 2, 3, 4 or more characters.
# Each such place has three values: any word, its count, and whether it is a headword.
_LONGEST, _LENGTHS, _VALUES = 8, 4, 3
_FEATURES = 3 * _LENGTHS * _VALUES

WordList = Mapping[str, tuple[int, bool]]  # word -> its count, and whether it is a headword


class Teacher(nn.Module):
    def __init__(
        self, heads: Mapping[str, Sequence[str]], words: WordList, base_model: str, layers: int
    ) -> None:
        """`heads` has the labels that each head chooses among."""
        super().__init__()
        self.heads, self.words = dict(heads), words
        logging.set_verbosity_error()  # or it lists the weights that are left out
        self.bert = BertModel.from_pretrained(
            base_model, num_hidden_layers=layers, add_pooling_layer=False,
            attention_probs_dropout_prob=0.0, hidden_dropout_prob=0.0,
        )  # fmt: skip
        width = self.bert.config.hidden_size
        self.listed = nn.Linear(_FEATURES, width, bias=False)
        nn.init.zeros_(self.listed.weight)
        self.output = nn.Linear(width + _FEATURES, sum(map(len, heads.values())))
        self._vocabulary = AutoTokenizer.from_pretrained(base_model).get_vocab()
        self._to_simplified = opencc.OpenCC("t2s"), opencc.OpenCC("tw2s")
        self._prefixes = prefixes_of(words)

    def forward(self, ids: Tensor, features: Tensor) -> Tensor:
        """Take what `encode` gives; return (batch, length, every head's labels)."""
        states = self.bert.embeddings(input_ids=ids)
        padding = (ids == 0)[:, None, None, :] * -1e4
        for depth, layer in enumerate(self.bert.encoder.layer):
            if depth == FROZEN_LAYERS:
                states = states + self.listed(features)
            states = layer(states, padding)
        scores: Tensor = self.output(torch.cat([states, features], 2)[:, 1:-1])
        return scores

    def scores(self, ids: Tensor, features: Tensor) -> Tensor:
        """Run on the teacher's device, in 16 bits."""
        device = self.output.weight.device
        with torch.autocast(device.type, torch.bfloat16):
            scores: Tensor = self(ids.to(device), features.to(device))
        return scores.float()

    def by_head(self, scores: Tensor) -> dict[str, Tensor]:
        sizes = [len(labels) for labels in self.heads.values()]
        return dict(zip(self.heads, scores.split(sizes, dim=-1), strict=True))

    def encode(self, pieces: Sequence[str]) -> tuple[Tensor, Tensor]:
        """Return ids and features for each character, between [CLS] and [SEP], padded with 0."""
        vocabulary = self._vocabulary
        ids, features = [], []
        for piece in map(self.simplify, pieces):
            characters = (unicodedata.normalize("NFKC", c).lower() for c in piece)
            row = [vocabulary.get(c, vocabulary["[UNK]"]) for c in characters]
            ids.append(torch.tensor([vocabulary["[CLS]"], *row, vocabulary["[SEP]"]]))
            features.append(self._features(piece))
        pad = nn.utils.rnn.pad_sequence
        return pad(ids, batch_first=True), pad(features, batch_first=True)

    def _features(self, piece: str) -> Tensor:
        rows = [[0.0] * _FEATURES for _ in range(len(piece) + 2)]
        for start in range(len(piece) - 1):
            for end in range(start + 2, min(start + _LONGEST, len(piece)) + 1):
                if entry := self.words.get(piece[start:end]):
                    values = 1, math.log1p(entry[0]) / 8, entry[1]
                    for at in range(start, end):
                        place = (at > start) + (at == end - 1)
                        first = (place * _LENGTHS + min(end - start - 2, _LENGTHS - 1)) * _VALUES
                        row = rows[at + 1]
                        row[first : first + _VALUES] = map(max, row[first:], values)
                if piece[start:end] not in self._prefixes:
                    break
        return torch.tensor(rows)

    def simplify(self, piece: str) -> str:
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
