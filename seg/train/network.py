"""seg's networks in torch: embeddings, a BiLSTM, and for each head a CRF or a softmax."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torchcrf import CRF

from seg.formats.container import Arrays
from seg.lexicon.features import FEATURE_ONE
from seg.model.architecture import VECTOR_LEVELS, VECTOR_ZERO, Architecture
from seg.model.labels import legal_moves
from seg.train.examples import Examples

_ILLEGAL = -1e4  # finite, since pytorch-crf multiplies scores by its mask


class Head(nn.Module):
    """Scores and their decoder. In a chain without a CRF, all legal moves score the same."""

    def __init__(self, width: int, labels: int, is_chain: bool, crf: bool) -> None:
        super().__init__()
        self.is_chain = is_chain
        self.scores = nn.Linear(width, labels)
        self.transitions = nn.Parameter(torch.zeros(labels, labels), requires_grad=crf and is_chain)
        self._illegal = _ILLEGAL * torch.from_numpy(~legal_moves(labels))
        # The layer's own weights are replaced at each use, which keeps illegal moves out and
        # makes a sequence start and end as if beside the last label.
        self.crf = CRF(labels)
        for name in ("transitions", "start_transitions", "end_transitions"):
            delattr(self.crf, name)

    def _legal_crf(self) -> Any:
        moves = self.transitions + self._illegal.to(self.transitions.device)
        self.crf.transitions = moves
        self.crf.start_transitions, self.crf.end_transitions = moves[-1], moves[:, -1]
        return self.crf

    def loss(self, states: Tensor, labels: Tensor, unlabelled: int) -> Tensor:
        """Summed over (length, sequences). Only a softmax can leave single rows out."""
        scores = self.scores(states)
        if not self.transitions.requires_grad:
            return nn.functional.cross_entropy(
                scores.flatten(0, 1), labels.flatten(), ignore_index=unlabelled, reduction="sum"
            )
        loss: Tensor = -self._legal_crf()(scores, labels, torch.ones_like(labels, dtype=torch.bool))
        return loss

    def decode(self, states: Tensor) -> np.ndarray:
        """Return (length, sequences) labels."""
        scores = self.scores(states)
        if not self.is_chain:
            return scores.argmax(2).cpu().numpy()
        mask = scores.new_ones(scores.shape[:2], dtype=torch.bool)
        return np.array(self._legal_crf().decode(scores, mask)).T


class Network(nn.Module):
    def __init__(
        self,
        architecture: Architecture,
        rows: Mapping[str, int],
        heads: Mapping[str, int],
        *,
        is_chain: bool = True,
        crf: bool = True,
        dropout: float = 0,
    ) -> None:
        """Take each embedding's rows, and each head's labels."""
        super().__init__()
        self.architecture, self.dropout = architecture, dropout
        self.embeddings = nn.ParameterDict({
            table.name: nn.Parameter(torch.randn(rows[table.name], table.width) * spread)
            for tables, spread in ((architecture.small, 0.3), (architecture.large, 0.02))
            for table in tables
        })  # fmt: skip
        self.lstm = nn.LSTM(
            architecture.input_width, architecture.hidden, architecture.layers, bidirectional=True,
            dropout=dropout * (architecture.layers > 1),
        )  # fmt: skip
        self.names = list(heads)
        self.heads: Any = nn.ModuleList(
            Head(architecture.output_width, labels, is_chain, crf) for labels in heads.values()
        )

    def forward(
        self, examples: Examples, rows: np.ndarray, unknown: Mapping[str, float] | None = None
    ) -> Tensor:
        """Return the (length, sequences, output width) states of the examples' `rows`.

        `unknown` has, for some embeddings, the share of ids that are read as if never seen.
        """
        architecture, device = self.architecture, next(self.parameters()).device
        vectors, columns = [], iter(examples.ids)
        for table in (*architecture.small, *architecture.large):
            found = np.stack([next(columns)[rows] for _ in range(table.lookups)], axis=2)
            ids = torch.from_numpy(found.astype(np.int64))
            if hiding := (unknown or {}).get(table.name):
                ids = ids * (torch.rand(ids.shape) >= hiding)
            # index_select's backward pass is much faster than an embedding's.
            chosen = self.embeddings[table.name].index_select(0, ids.flatten().to(device))
            vectors.append(chosen.view(*rows.shape, table.lookups * table.width))
        inputs = torch.cat(vectors, 2)
        if self.training and self.dropout:  # three times as fast on a CPU as torch's dropout
            inputs = inputs * torch.rand_like(inputs).ge_(self.dropout).div_(1 - self.dropout)
        if architecture.features_in or architecture.features_out:
            features = torch.from_numpy(examples.features[rows]).to(device) / FEATURE_ONE
        states, _ = self.lstm(
            torch.cat([inputs, features], 2) if architecture.features_in else inputs
        )
        return torch.cat([states, features], 2) if architecture.features_out else states

    def _lstm_parts(self) -> Iterator[tuple[str, list[Tensor]]]:
        """Each stored LSTM array's name, and its parameter in either direction."""
        for layer in range(self.architecture.layers):
            for stored, name in (("input", "weight_ih"), ("recurrent", "weight_hh"),
                                 ("bias", "bias_ih"), ("other_bias", "bias_hh")):  # fmt: skip
                pair = [getattr(self.lstm, f"{name}_l{layer}{side}") for side in ("", "_reverse")]
                yield f"lstm.{layer}.{stored}", pair

    def _head_parts(self, name: str, stored_as: str) -> dict[str, Tensor]:
        head = self.heads[self.names.index(name)]
        parts = {"weight": head.scores.weight, "bias": head.scores.bias}
        parts["transitions"] = head.transitions
        return {f"head.{stored_as}.{part}": tensor for part, tensor in parts.items()}

    @torch.no_grad()
    def to_arrays(self) -> Arrays:
        tensors = {name: torch.stack(pair) for name, pair in self._lstm_parts()}
        for layer in range(self.architecture.layers):
            tensors[f"lstm.{layer}.bias"] += tensors.pop(f"lstm.{layer}.other_bias")
        for name in self.names:
            tensors |= self._head_parts(name, name)
        arrays = {name: tensor.cpu().numpy().copy() for name, tensor in tensors.items()}
        for table in self.architecture.small:
            vectors = self.embeddings[table.name].cpu().numpy()
            arrays[f"{table.name}_embeddings"] = vectors.astype(np.float16)
        for table in self.architecture.large:
            vectors = self.embeddings[table.name].cpu().numpy()
            arrays[f"{table.name}_scale"] = scale = np.abs(vectors).max(0, initial=1e-6)
            levels = np.rint(vectors / scale * VECTOR_LEVELS) + VECTOR_ZERO
            arrays[f"{table.name}_embeddings"] = levels.astype(np.uint8)
        return arrays

    @torch.no_grad()
    def start_from(self, stored: Arrays, heads: Mapping[str, str]) -> None:
        """Copy a stored network in. `heads` maps each of ours to one of its.

        Rows that its embeddings lack start as its unknown does.
        """
        arrays = {name: torch.tensor(array) for name, array in stored.items()}
        for name, table in self.embeddings.items():
            vectors = arrays[f"{name}_embeddings"].float()
            if f"{name}_scale" in arrays:
                vectors = (vectors - VECTOR_ZERO) / VECTOR_LEVELS * arrays[f"{name}_scale"]
            table[:] = vectors[0]
            table[: len(vectors)] = vectors
        for name, pair in self._lstm_parts():
            for direction, parameter in enumerate(pair):
                parameter[:] = 0 if name.endswith("other_bias") else arrays[name][direction]
        for head, stored_as in heads.items():
            for name, parameter in self._head_parts(head, stored_as).items():
                parameter[:] = arrays[name]


def rows_in(sequences: np.ndarray) -> np.ndarray:
    """Return the (length, sequences) rows of a batch."""
    rows: np.ndarray = np.arange(sequences[0, 1])[:, None] + sequences[:, 0]
    return rows
