"""Train the tag head on the finished network's states, so that tags cost the words nothing."""

from __future__ import annotations

import sys
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from tqdm import tqdm

from seg.engine.tags import RULE_TAGS
from seg.engine.vectors import UNITS
from seg.model import stored
from seg.model.stored import Model
from seg.model.word_facts import CHARACTERS, CLASSES, FACTS, FIRST, LAST, LENGTH, describe_words
from seg.model.words import number_words
from seg.runtime.networks import Cutter
from seg.text.characters import HAN
from seg.train.parts import Part, Reader
from seg.train.recipe.sources import Sources

_HIDDEN, _CHARACTER_WIDTH = 96, 32
_EPOCHS, _BATCH, _RATE = 3, 2048, 6e-3
_MOST_PARTS = 200  # of about 27,000 words each; every word takes 220 bytes
_UNKNOWN_WORDS = 0.08  # the share of words whose lexicon class training hides
_STATE_LEVELS = 127


class _TagHead(nn.Module):
    def __init__(self, characters: int, state_width: int, tags: int) -> None:
        super().__init__()

        def parameter(spread: float, *shape: int) -> nn.Parameter:
            return nn.Parameter(torch.randn(shape) * spread)

        self.characters = parameter(0.1, characters, _CHARACTER_WIDTH)
        self.character_weight = parameter(0.1, stored.TAGGER_CHARACTERS, _HIDDEN, _CHARACTER_WIDTH)
        self.classes = parameter(0.1, stored.TAGGER_WORDS, stored.TAGGER_CLASSES, _HIDDEN)
        self.lengths = parameter(0.1, stored.TAGGER_LENGTHS, _HIDDEN)
        self.state_weight = parameter(0.05, 2, _HIDDEN, state_width)
        self.weight = parameter(0.1, tags, _HIDDEN)
        self.bias = parameter(0, tags)

    def forward(self, facts: Tensor, states: Tensor) -> Tensor:
        """(words, FACTS) and (words, 2, state width) -> (words, tags)."""
        ids = facts[:, CHARACTERS:CLASSES]
        vectors = self.characters.index_select(0, ids.flatten()).view(*ids.shape, -1)
        hidden = torch.einsum("npw,phw->nh", vectors, self.character_weight)
        hidden = hidden + torch.einsum("npw,phw->nh", states / _STATE_LEVELS, self.state_weight)
        for column, table in enumerate([*self.classes, self.lengths], CLASSES):
            hidden = hidden + table.index_select(0, facts[:, column])
        return nn.functional.linear(hidden.relu(), self.weight, self.bias)


def add_tagger(model: Model, reader: Reader, sources: Sources) -> None:
    engine = Cutter(model)
    tagged = [part for part in sources.training if part.tags is not None]
    gold = [part for part in tagged if part.source == "january"]
    others = [part for part in tagged if part.source != "january"]
    chosen = np.random.default_rng(0).permutation(len(others))[: _MOST_PARTS - len(gold)]
    names = np.array(list(sources.tag_ids))
    facts, states, tags = _words(engine, model, reader, gold + [others[i] for i in chosen], names)
    used, tags = tags.unique(return_inverse=True)

    torch.manual_seed(0)
    head = _TagHead(len(model.arrays["character_embeddings"]), states.shape[2], len(used))
    optimizer = torch.optim.AdamW(head.parameters(), _RATE, weight_decay=0.03, fused=True)
    batches = [rows for _ in range(_EPOCHS) for rows in torch.randperm(len(tags)).split(_BATCH)]
    for step, rows in enumerate(tqdm(batches, "tag head", leave=False, disable=None)):
        optimizer.param_groups[0]["lr"] = _RATE * min((step + 1) / 100, 1 - step / len(batches))
        batch = facts[rows].long()
        batch[:, CLASSES:LENGTH] *= torch.rand(len(rows), stored.TAGGER_WORDS) > _UNKNOWN_WORDS
        optimizer.zero_grad()
        nn.functional.cross_entropy(head(batch, states[rows]), tags[rows]).backward()
        optimizer.step()

    model.tags = names[used.numpy()].tolist()
    for name, parameter in head.state_dict().items():
        dtype = np.float16 if name == "characters" else np.float32
        model.arrays[f"tagger.{name}"] = parameter.numpy().astype(dtype)
    held_out = [part for part in sources.development if part.tags is not None]
    facts, states, tags = _words(engine, model, reader, held_out, names)
    right = used[head(facts.long(), states).argmax(1)] == tags
    print(f"tag head: {right.float().mean():.2%} of development words right", file=sys.stderr)


def _words(
    engine: Cutter, model: Model, reader: Reader, parts: Sequence[Part], names: np.ndarray
) -> tuple[Tensor, Tensor, Tensor]:
    """Return the facts, states and tag of each word that the head, and not a rule, would tag."""
    hidden, width = model.shape.hidden, engine.heads["default"].width
    padded = (width - UNITS) // 2
    columns = np.r_[:hidden, padded : padded + hidden, 2 * padded : width]
    columns = columns[: model.shape.architecture.output_width]
    learned = ~np.isin(names, RULE_TAGS[:2])
    rows = []
    for part in parts:
        assert part.tags is not None
        stages = [*engine.scoring("default"), number_words.on(), describe_words.on()]
        for piece in reader.pieces(part, stages, standard="default"):
            starts = piece.steps.starts
            facts = piece.facts[: piece.words.count * FACTS].reshape(-1, FACTS)
            tags = part.tags[starts[facts[:, FIRST]]]
            is_han = (piece.steps.kinds[facts[:, [FIRST, LAST]]] == HAN).any(1)
            wanted = is_han & (facts[:, LAST] < piece.kept) & learned[tags]
            states = piece.cutting.states[: piece.steps.count * width].reshape(-1, width)
            states = states[facts[wanted][:, [FIRST, LAST]]][:, :, columns]
            levels = np.rint(states * np.float32(_STATE_LEVELS / 32768)).astype(np.int8)
            rows.append((facts[wanted], levels, tags[wanted].astype(np.int64)))
    facts, levels, tags = (np.concatenate(column) for column in zip(*rows, strict=True))
    return torch.from_numpy(facts), torch.from_numpy(levels), torch.from_numpy(tags)
