"""The two networks that read words once they are cut, as they are stored: for tags and entities."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any, ClassVar, Self

from seg.formats.container import Arrays, read_container, write_container
from seg.lexicon.lexicon import check_edition, shipped_lexicon
from seg.lexicon.trie import TAG_CLASSES
from seg.model.architecture import Architecture, Embedding, check_arrays, invalid, require
from seg.model.labels import POSITIONS, TAGS
from seg.model.symbols import check_vocabularies, vocabulary_arrays
from seg.support.files import StrPath
from seg.workspace.piece import MAX_LABELS

VERSION = 1
WORD_LENGTHS = 5  # longer words look alike
MAX_TYPES = (MAX_LABELS - 1) // POSITIONS
_MAX_WIDTH = 256


@dataclass(eq=False)
class Labeller:
    FORMAT: ClassVar[str]
    FILE_NAME: ClassVar[str]

    names: list[str]  # the tags, or the types of entity
    sizes: dict[str, int]  # `hidden`, and the width of each embedding
    arrays: Arrays
    lexicon: str = ""  # the edition whose tag classes it reads, if it reads any
    provenance: dict[str, Any] = field(default_factory=dict)

    @property
    def architecture(self) -> Architecture:
        raise NotImplementedError

    @property
    def labels(self) -> int:
        return len(self.names)

    def rows(self) -> dict[str, int]:
        """Return the rows of each embedding."""
        return vocabulary_arrays(self.arrays)[1] | {"word": len(self.arrays["words"]) + 1}

    def _embedding(self, name: str, lookups: int = 1) -> Embedding:
        return Embedding(name, self.sizes[name], lookups)

    def check(self) -> None:
        """Raise ValueError unless compiled code can safely index into every array."""
        sizes = self.sizes.values()
        require(
            all(type(n) is int and 0 < n <= _MAX_WIDTH for n in sizes), "a size is out of range"
        )
        require(all(isinstance(name, str) for name in self.names), "a name is not a string")
        require(1 < self.labels <= MAX_LABELS, "it has too few or too many labels")
        expected = self.architecture.expected_arrays(self.rows(), {"labels": self.labels})
        expected["words"] = "uint32", (len(self.arrays["words"]),)
        check_arrays(self.arrays, expected | vocabulary_arrays(self.arrays)[0])
        check_vocabularies(self.arrays)

    def save(self, path: StrPath) -> None:
        self.check()
        description = {name: value for name, value in vars(self).items() if name != "arrays"}
        write_container(path, self.FORMAT, VERSION, description, self.arrays)

    @classmethod
    def load(cls, path: StrPath) -> Self:
        """Read and check a file. Nothing in it is ever run."""
        saved, arrays = read_container(path, cls.FORMAT, VERSION)
        with invalid(path, cls.FORMAT):
            names, sizes = list(saved["names"]), dict(saved["sizes"])
            model = cls(names, sizes, arrays, saved["lexicon"], dict(saved["provenance"]))
            model.check()
        return model


class TaggerModel(Labeller):
    """A row is a word: its first and last character, its class and length, the two characters
    next inside, and the word itself.
    """

    FORMAT, FILE_NAME = "seg tagger", "tags.safetensors"

    @property
    def architecture(self) -> Architecture:
        small = self._embedding("character", 2), self._embedding("class")
        large = self._embedding("inner", 2), self._embedding("word")
        return Architecture(small, large, self.sizes["hidden"])

    def rows(self) -> dict[str, int]:
        rows = super().rows()
        return rows | {"inner": rows["character"], "class": 1 + TAG_CLASSES * WORD_LENGTHS}


class EntityModel(Labeller):
    """A row is a step: its place in its word with that word's tag, its character, its two bigrams,
    and its word.
    """

    FORMAT, FILE_NAME = "seg entity model", "entities.safetensors"

    @property
    def architecture(self) -> Architecture:
        small = self._embedding("place"), self._embedding("character")
        large = self._embedding("bigram", 2), self._embedding("word")
        return Architecture(small, large, self.sizes["hidden"])

    @property
    def labels(self) -> int:
        return POSITIONS * len(self.names) + 1

    def rows(self) -> dict[str, int]:
        return super().rows() | {"place": 1 + POSITIONS * len(TAGS)}


@cache
def shipped_tagger() -> TaggerModel:
    model = TaggerModel.load(Path(__file__).with_name(TaggerModel.FILE_NAME))
    check_edition(model.lexicon, shipped_lexicon().edition)
    return model


@cache
def shipped_entity_model() -> EntityModel:
    return EntityModel.load(Path(__file__).with_name(EntityModel.FILE_NAME))
