"""Make the shipped files in a folder. A network that is already there is not trained again."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

from seg.lexicon.lexicon import DICTIONARY_NAME, TRIE_NAME, Lexicon, load_lexicon, shipped_lexicon
from seg.model.labellers import EntityModel, TaggerModel
from seg.model.stored import SHIPPED_MODEL, load_model
from seg.runtime.plans import Plans
from seg.runtime.views import WORDS
from seg.support.files import PACKAGE
from seg.train.embeddings import load_vectors
from seg.train.parts import Part, Reader, in_groups
from seg.train.recipe import cutter, distilling, entities, tagger
from seg.train.recipe.corpora import CHARACTER_VECTORS, Corpora
from seg.train.recipe.folding import build_folding
from seg.train.recipe.idf import write_idf
from seg.train.recipe.lexicon import build_lexicon, hold_out
from seg.train.recipe.sources import Sources
from seg.train.recipe.teaching import Labels
from seg.train.recipe.tolerance import plans_with

_GOLD_REPEATS = {"ud": 3}
_GOLD_REPEATS_BESIDE_LABELS = {"ud": 10, "january": 3, "february": 3, "hkcancor": 2}
_SWAPPED_NAMES = 0.005  # clauses, for each character of the training text
_IDF_NAME = "analyse/idf.txt"
Text = tuple[list[Part], list[Part]]  # for training, and for development
Load = Callable[[Path], Any]


@dataclass
class Rounds:
    corpora: Corpora
    folder: Path
    command: str
    epochs: int  # 0 leaves each network its own
    device: str
    _folding: tuple[str, str] = field(default_factory=build_folding)
    _characters: Counter[str] = field(default_factory=Counter)  # of each source
    _networks: dict[str, Path] = field(default_factory=dict)  # the latest of each

    def __post_init__(self) -> None:
        # Where gensim is missing, say so before the teacher's hours are spent.
        self._vectors = load_vectors(self.corpora.folder / CHARACTER_VECTORS)

    def first(self, labels: Labels) -> Plans:
        """Build the lexicon, and train all three networks from nothing."""
        sources = Sources(self.corpora, labels, self._folding)
        build_lexicon(self.corpora.folder, sources, self._folding, shipped_lexicon(), self.folder)
        lexicon = load_lexicon(self.folder)
        text = self._text(sources, lexicon, bool(labels))
        train = partial(cutter.train_cutter, *text, lexicon, self._folding, self._vectors)
        model = self._trained("first", SHIPPED_MODEL.name, load_model, cutter.Settings(), train)
        plans = plans_with(model, "default", lexicon, ())
        plans.tagger = self._tagger("first", tagger.Settings(), text, plans)
        find = partial(entities.train_entity_model, self.corpora, labels, plans)
        self._trained("first", EntityModel.FILE_NAME, EntityModel.load, entities.Settings(), find)
        return plans

    def second(self, first: Plans) -> Plans:
        """Refit the first passes and the tagger, to the gold and to the networks' own labels."""
        sources = Sources(self.corpora, {}, self._folding)
        for path in self.corpora.raw_texts():
            held_out, *parts = distilling.own_parts(first, path)
            sources.development.append(held_out)
            sources.training += parts
        text = self._text(sources, first.lexicon, True)
        make = partial(distilling.distil, first.model, *text, first.lexicon, distilling.Settings())
        self._tagger("second", tagger.SECOND_ROUND, text, first)
        model = self._made("second", SHIPPED_MODEL.name, load_model, make)
        return plans_with(model, "default", first.lexicon, ())

    def finish(self, plans: Plans) -> dict[Path, Path]:
        """Count the IDF table. Return every shipped file, by its place in the package."""
        cut = plans[WORDS[True]].results
        write_idf(cut, self.corpora.raw_texts(), self._folding, self.folder / _IDF_NAME)
        files = [self.folder / _IDF_NAME, self.folder / DICTIONARY_NAME]
        files += (self.folder / TRIE_NAME).parent.glob("*.safetensors")
        networks = {Path("model", name): file for name, file in self._networks.items()}
        return networks | {file.relative_to(self.folder): file for file in files}

    def _text(self, sources: Sources, lexicon: Lexicon, has_labels: bool) -> Text:
        parts = sources.training
        hold_out(self.corpora.folder, parts, lexicon, self._folding)
        count = round(_SWAPPED_NAMES * sum(len(part.codes) for part in parts))
        swapped = sources.names.swapped(count, lambda word: lexicon.count(word) > 0)
        groups = in_groups(swapped, size=lambda sentence: len(sentence.words))
        parts += [sources.tagged_part(group, "swapped names") for group in groups]
        repeats = _GOLD_REPEATS_BESIDE_LABELS if has_labels else _GOLD_REPEATS
        reader, self._characters = Reader(lexicon.trie), Counter()
        for part in parts:
            part.repeats = repeats.get(part.source, 1)
            self._characters[part.source] += int((part.codes != ord("\n")).sum())
        for part in parts + sources.development:
            if "default" in part.cuts:
                part.cuts["default"] = reader.with_units(part, "default")
        return parts, sources.development

    def _tagger(self, turn: str, settings: tagger.Settings, text: Text, plans: Plans) -> Any:
        train = partial(tagger.train_tagger, *text, plans.lexicon, plans.tagger)
        return self._trained(turn, TaggerModel.FILE_NAME, TaggerModel.load, settings, train)

    def _trained(self, turn: str, name: str, load: Load, settings: Any, train: Any) -> Any:
        schedule = replace(settings.schedule, epochs=self.epochs or settings.schedule.epochs)
        checkpoint = self.folder / "model" / f"{turn}-{name}.checkpoint"
        make = partial(train, replace(settings, schedule=schedule), checkpoint, self.device)
        model = self._made(turn, name, load, make)
        checkpoint.unlink(missing_ok=True)
        return model

    def _made(self, turn: str, name: str, load: Load, make: Callable[[], Any]) -> Any:
        path = self._networks[name] = self.folder / "model" / f"{turn}-{name}"
        if not path.exists():
            model = make()
            model.provenance = {
                "recipe": self.command,
                "characters": dict(self._characters),
                "terms": (PACKAGE / "NOTICE.md").read_text(encoding="utf-8"),
            } | model.provenance
            model.save(path)
        return load(path)
