"""The network in torch: embeddings, a BiLSTM, dictionary features, and a CRF for each standard."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torchcrf import CRF

from seg.container import Arrays
from seg.lexicon.matching import FEATURE_ONE
from seg.model.stored import BIGRAM_LEVELS, BIGRAM_ZERO, Model, Shape
from seg.train.examples import Examples, Vocabularies

_S = 3
# (from, to) over B, M, E, S. Finite, since pytorch-crf multiplies scores by its mask.
_ILLEGAL = -1e4 * torch.tensor([[1, 0, 0, 1], [1, 0, 0, 1], [0, 1, 1, 0], [0, 1, 1, 0]])


class Head(nn.Module):
    """BMES scores and their decoder. Without a CRF, all legal moves score the same."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.scores = nn.Linear(shape.output_width, 4)
        self.transitions = nn.Parameter(torch.zeros(4, 4), requires_grad=shape.crf)
        # The layer's own weights are replaced at each use, which keeps illegal moves out and
        # makes a clause start and end as if beside an S.
        self.crf = CRF(4)
        for name in ("transitions", "start_transitions", "end_transitions"):
            delattr(self.crf, name)

    def _legal_crf(self) -> Any:
        moves = self.transitions + _ILLEGAL.to(self.transitions.device)
        self.crf.transitions = moves
        self.crf.start_transitions, self.crf.end_transitions = moves[_S], moves[:, _S]
        return self.crf

    def loss(self, states: Tensor, tags: Tensor) -> Tensor:
        """Summed over (length, clauses)."""
        scores = self.scores(states)
        if not self.transitions.requires_grad:
            return nn.functional.cross_entropy(
                scores.flatten(0, 1), tags.flatten(), reduction="sum"
            )
        loss: Tensor = -self._legal_crf()(scores, tags, torch.ones_like(tags, dtype=torch.bool))
        return loss

    def decode(self, states: Tensor) -> np.ndarray:
        """Return (length, clauses) tags."""
        scores = self.scores(states)
        mask = scores.new_ones(scores.shape[:2], dtype=torch.bool)
        return np.array(self._legal_crf().decode(scores, mask)).T


class Network(nn.Module):
    def __init__(
        self, shape: Shape, vocabularies: Vocabularies, standards: Sequence[str], dropout: float = 0
    ) -> None:
        super().__init__()
        self.shape, self.vocabularies, self.standards = shape, vocabularies, list(standards)
        self.characters = nn.Embedding(len(vocabularies.characters) + 1, shape.character_width)
        self.bigrams = nn.Embedding(len(vocabularies.bigrams) + 1, shape.bigram_width)
        nn.init.normal_(self.characters.weight, std=0.3)
        nn.init.normal_(self.bigrams.weight, std=0.02)
        self.dropout = dropout
        self.lstm = nn.LSTM(
            sum(shape.input_widths), shape.hidden, shape.layers, bidirectional=True,
            dropout=dropout * (shape.layers > 1),
        )  # fmt: skip
        self.heads = nn.ModuleList(Head(shape) for _ in standards)

    def forward(self, examples: Examples, steps: np.ndarray, unknown: float = 0) -> Tensor:
        """Return the (length, clauses, output width) states of the examples' `steps`.

        A share `unknown` of bigrams, and fewer characters, are read as if never seen.
        """
        shape, device = self.shape, self.characters.weight.device

        def window(
            table: nn.Embedding, ids: np.ndarray, low: int, high: int, hide: float
        ) -> Tensor:
            rows = torch.from_numpy(ids[steps[..., None] + np.arange(low, high)].astype(np.int64))
            if hide:
                rows = rows * (torch.rand(rows.shape) >= hide)
            # index_select's backward pass is much faster than an embedding's.
            vectors = table.weight.index_select(0, rows.flatten().to(device))
            return vectors.view(*steps.shape, (high - low) * table.embedding_dim)

        reach, bigram_reach = shape.character_reach, shape.bigram_reach
        characters = window(self.characters, examples.ids, -reach, reach + 1, unknown / 20)
        bigrams = window(self.bigrams, examples.bigram_ids, -bigram_reach, bigram_reach, unknown)
        features = torch.from_numpy(examples.features[steps]).to(device) / FEATURE_ONE
        inputs = torch.cat([characters, bigrams], 2)
        if self.training and self.dropout:  # three times as fast on a CPU as torch's dropout
            inputs = inputs * torch.rand_like(inputs).ge_(self.dropout).div_(1 - self.dropout)
        states, _ = self.lstm(torch.cat([inputs, features], 2) if shape.features_in else inputs)
        return torch.cat([states, features], 2) if shape.features_out else states

    def _lstm_parts(self) -> Iterator[tuple[str, list[Tensor]]]:
        """Each stored LSTM array's name, and its parameter in either direction."""
        for layer in range(self.shape.layers):
            for stored, name in (("input", "weight_ih"), ("recurrent", "weight_hh"),
                                 ("bias", "bias_ih"), ("other_bias", "bias_hh")):  # fmt: skip
                pair = [getattr(self.lstm, f"{name}_l{layer}{side}") for side in ("", "_reverse")]
                yield f"lstm.{layer}.{stored}", pair

    def _head_parts(self, standard: str, stored_as: str) -> dict[str, Tensor]:
        head: Any = self.heads[self.standards.index(standard)]
        parts = {"weight": head.scores.weight, "bias": head.scores.bias}
        parts["transitions"] = head.transitions
        return {f"head.{stored_as}.{name}": part for name, part in parts.items()}

    @torch.no_grad()
    def to_arrays(self) -> Arrays:
        tensors = {name: torch.stack(pair) for name, pair in self._lstm_parts()}
        for layer in range(self.shape.layers):
            tensors[f"lstm.{layer}.bias"] += tensors.pop(f"lstm.{layer}.other_bias")
        for standard in self.standards:
            tensors |= self._head_parts(standard, standard)
        arrays = {name: tensor.cpu().numpy().copy() for name, tensor in tensors.items()}
        bigrams = self.bigrams.weight.cpu().numpy()
        scale = np.abs(bigrams).max(0, initial=1e-6)
        levels = np.rint(bigrams / scale * BIGRAM_LEVELS) + BIGRAM_ZERO
        return arrays | self.vocabularies._asdict() | {
            "character_embeddings": self.characters.weight.cpu().numpy().astype(np.float16),
            "bigram_embeddings": levels.astype(np.uint8),
            "bigram_scale": scale,
        }  # fmt: skip

    @torch.no_grad()
    def start_from(self, model: Model, heads: dict[str, str]) -> None:
        """Copy a stored model in. `heads` maps each of ours to one of its standards.

        Characters and bigrams that it lacks start as its unknown does.
        """
        arrays = {name: torch.tensor(array) for name, array in model.arrays.items()}
        levels = arrays["bigram_embeddings"].float() - BIGRAM_ZERO
        for table, stored in (
            (self.characters, arrays["character_embeddings"]),
            (self.bigrams, levels / BIGRAM_LEVELS * arrays["bigram_scale"]),
        ):
            table.weight[:] = stored[0]
            table.weight[: len(stored)] = stored
        for name, pair in self._lstm_parts():
            for direction, parameter in enumerate(pair):
                parameter[:] = 0 if name.endswith("other_bias") else arrays[name][direction]
        for standard, stored_as in heads.items():
            for name, parameter in self._head_parts(standard, stored_as).items():
                parameter[:] = arrays[name]


def steps_of(clauses: np.ndarray) -> np.ndarray:
    """Return the (length, clauses) rows of a batch."""
    steps: np.ndarray = np.arange(clauses[0, 1])[:, None] + clauses[:, 0]
    return steps
