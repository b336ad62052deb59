"""Character and bigram vectors: train them with gensim, and start a network from them."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from gzip import BadGzipFile
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING

import numpy as np
import torch

from seg.model.stored import shipped_model
from seg.support.errors import InputError
from seg.support.extras import MissingExtra
from seg.support.files import StrPath, read_lines
from seg.support.outputs import check_outputs, replacing
from seg.train.network import Network
from seg.train.vocabularies import Vocabularies

if TYPE_CHECKING:
    from gensim.models import KeyedVectors

ALGORITHMS = {"word2vec": "Word2Vec", "fasttext": "FastText"}
_FASTTEXT_MAGIC = (793712314).to_bytes(4, "little")
_SENTENCE_LIMIT = 10_000  # gensim ignores the rest of a longer one
_SPREAD = 0.3  # of the values that a network starts from


def _gensim_models() -> ModuleType:
    """Import gensim late: the rest of training runs on Pythons that it has no build for."""
    try:
        from gensim import models
    except ImportError as error:
        raise MissingExtra(
            f"vectors need gensim ({error}), which seg[train] brings only up to Python 3.13, "
            "the last that gensim has a build for",
            name=error.name,
        ) from error
    return models


def load_vectors(path: StrPath) -> KeyedVectors:
    """Read word2vec text, word2vec binary (named .bin) or a fastText model. None is a pickle."""
    models = _gensim_models()
    file = Path(path).resolve()  # gensim would fetch anything that looks like a URL
    with file.open("rb") as opened:
        is_fasttext = opened.read(4) == _FASTTEXT_MAGIC
    try:
        if is_fasttext:
            return models.fasttext.load_facebook_vectors(str(file))
        binary = ".bin" in file.suffixes[-2:]
        read = models.KeyedVectors.load_word2vec_format
        return read(str(file), binary=binary, encoding="utf-8-sig")
    except (ValueError, EOFError, AssertionError, MemoryError, BadGzipFile) as error:
        raise InputError(
            f"{path}: not word2vec text, word2vec binary (.bin) or fastText vectors: {error}"
        ) from None


@torch.no_grad()
def start_from_vectors(
    network: Network, vocabularies: Vocabularies, vectors: KeyedVectors, folding: tuple[str, str]
) -> int:
    """Copy in the vectors of known characters and bigrams; return how many there were.

    They are scaled by one factor. Wider vectors are cut to their principal components, and
    narrower ones fill the first columns.
    """
    fold = str.maketrans(*folding)
    # An exact spelling wins over one that merely folds to it.
    keys = sorted(filter(None, vectors.key_to_index), key=lambda key: key == key.translate(fold))
    spelling = {key.translate(fold): key for key in keys if len(key) <= 2}
    symbols = ["", *map(chr, vocabularies.characters.tolist())]
    pairs = vocabularies.bigrams.tolist()
    bigrams = ["", *(symbols[a] + symbols[b] if a and b else "" for a, b in pairs)]
    found = 0
    for name, tokens in (("character", symbols), ("bigram", bigrams)):
        table = network.embeddings[name]
        rows = [row for row, token in enumerate(tokens) if token in spelling]
        if rows and table.shape[1]:
            values = vectors[[spelling[tokens[row]] for row in rows]].astype(np.float64)
            if not np.isfinite(values).all():
                raise InputError("the vectors hold a value that is not a number")
            if values.shape[1] > table.shape[1]:
                values -= values.mean(0)
                axes = np.linalg.eigh(values.T @ values).eigenvectors
                values = values @ axes[:, -table.shape[1] :]
            values *= _SPREAD / max(values.std(), 1e-9)
            table[rows, : values.shape[1]] = torch.tensor(values, dtype=torch.float32)
            found += len(rows)
    return found


class _Sentences:
    """Each line's characters, then its bigrams. gensim reads it once for every epoch."""

    def __init__(self, lines: Sequence[str]) -> None:
        self._lines = lines

    def __iter__(self) -> Iterator[list[str]]:
        for line in self._lines:
            for start in range(0, len(line), _SENTENCE_LIMIT):
                text = line[start : start + _SENTENCE_LIMIT]
                yield list(text)
                yield [text[index : index + 2] for index in range(len(text) - 1)]


def embed(
    text: StrPath,
    output: StrPath,
    *,
    algorithm: str = "word2vec",
    size: int = 64,
    epochs: int = 5,
    min_count: int = 3,
    seed: int = 0,
    encoding: str = "utf-8",
) -> None:
    """Train character and bigram vectors on plain text; save them in word2vec's format."""
    if algorithm not in ALGORITHMS or min(size, epochs) < 1:
        raise ValueError(f"algorithm must be one of {[*ALGORITHMS]}, and size and epochs positive")
    check_outputs([output], [text])
    make_model = getattr(_gensim_models(), ALGORITHMS[algorithm])
    fold = str.maketrans(*shipped_model().folding)
    lines = ["".join(line.split()).translate(fold) for line in read_lines(text, encoding)]
    sentences = _Sentences(lines)
    # fastText's sub-words here are a bigram's two characters.
    extra = {"min_n": 1, "max_n": 2, "bucket": 200_000} if algorithm == "fasttext" else {}
    model = make_model(
        vector_size=size, min_count=min_count, seed=seed, workers=os.cpu_count() or 1, **extra
    )
    with replacing(output) as partial:
        model.build_vocab(sentences)
        if not len(model.wv):
            raise InputError(f"{text}: too little text; no character comes {min_count} times")
        model.train(sentences, total_examples=model.corpus_count, epochs=epochs)
        # gensim compresses by the name's ending, and reads it back the same way.
        model.wv.save_word2vec_format(str(partial.resolve()), binary=".bin" in partial.suffixes)
