"""Put stages together into each view."""

from __future__ import annotations

from dataclasses import dataclass, replace

from seg.engine import tags, terms, user_words, views
from seg.engine.boundaries import constrain
from seg.engine.first_pass import (
    ADDED_SHARE,
    lift_first_pass,
    make_first_pass,
    prefetch_first_pass,
)
from seg.engine.joining import join_words
from seg.engine.lattice import FOR_CUTS, FOR_LISTINGS, link
from seg.engine.marginals import make_odds, weigh_chances
from seg.engine.pipeline import Pipeline
from seg.engine.results import CHANCE
from seg.engine.routes import Counts, route
from seg.engine.unlisted import keep_unlisted
from seg.engine.vectors import GATE_ONE
from seg.lexicon.features import make_features
from seg.lexicon.lexicon import Lexicon
from seg.lexicon.matching import match
from seg.lexicon.trie import Trie
from seg.lexicon.user_matches import screen
from seg.model.labellers import EntityModel, TaggerModel, shipped_entity_model, shipped_tagger
from seg.model.stored import Model, shipped_model
from seg.model.words import number_words
from seg.runtime.networks import (
    Cutter,
    EntityFinder,
    Stages,
    Tagger,
    describing_every_step_instead,
    describing_steps,
    loaded,
    width_for,
)
from seg.runtime.views import WORDS, View
from seg.support.lock import LOCK
from seg.text.patterns import Patterns, bind_spans, follow_spans
from seg.text.seams import settle
from seg.text.units import Rules, scan

JIEBA = "jieba"  # a standard that every model has: its `default`, joined to jieba's words


def matching(lexicon: Trie, user: Trie | None) -> Stages:
    return [match.on(lexicon), *([match.on(user), screen.on()] if user else [])]


def reading(
    rules: Rules, lexicon: Trie, user: Trie | None, blurring: Stages | None = None
) -> Stages:
    """The stages up to the features. Training puts its noise between them."""
    return [scan.on(rules), *matching(lexicon, user), *(blurring or ()), make_features.on(rules)]


@dataclass(eq=False)
class Plans(dict[View, Pipeline]):
    """Pipelines, made when first asked for, over one model and one set of tries."""

    model: Model
    standard: str
    lexicon: Lexicon  # what the networks were trained with
    counts: Counts  # the dictionary of the other modes
    patterns: Patterns | None
    tag_names: list[str]
    user_tags: Trie | None = None
    entity_model: EntityModel | None = None  # None stands for the shipped one
    tagger: TaggerModel | None = None

    @property
    def _cutter(self) -> Cutter:
        return loaded(Cutter, self.model)

    @property
    def user(self) -> Trie | None:
        return self.counts.user if self.counts.user.is_user else None

    def __missing__(self, view: View) -> Pipeline:
        if not isinstance(view, View):
            raise TypeError(f"expected a View from seg.runtime.views, not {view!r}")
        with LOCK:
            return self.get(view) or self.setdefault(view, self._pipeline(view))

    def _pipeline(self, view: View) -> Pipeline:
        rules, names = self._cutter.rules[True], self.tag_names
        if view.listing == "query terms":
            stages = [scan.on(rules), terms.list_query_terms.on(), terms.fold_text.on(rules)]
        elif view.listing == "entities":
            finder = loaded(EntityFinder, self.entity_model or shipped_entity_model())
            # It learned from the shipped model's words, whatever this tokenizer's are.
            usual = replace(self, model=shipped_model(), standard="default")
            stages, names = usual.up_to_entities() + finder.stages, finder.names
        else:
            stages = self._by_network(view) if view.by_network else self._by_dictionary(view)
            stages += [settle.on(), *self._listing(view)]
        return Pipeline(
            stages, width=width_for(stages), margin=self._cutter.margin, fields=view.fields,
            tag_names=names, patterns=self.patterns,
        )  # fmt: skip

    def up_to_entities(self) -> Stages:
        return [*self._by_network(WORDS[True]), settle.on(), *self._tagging(WORDS[True])]

    def _spans(self) -> Stages:
        return [bind_spans.on()] if self.patterns else []

    def _by_network(self, view: View) -> Stages:
        standard = "default" if self.standard == JIEBA else self.standard
        cutter, settings = self._cutter, self.model.standards[standard]
        rules, head = cutter.rules[settings.units], cutter.heads[standard]
        scanning, *matched = reading(rules, self.lexicon.as_of(self.model.lexicon), self.user)
        first = None
        if settings.threshold is not None:
            first = make_first_pass(self.model.arrays, standard, settings.threshold)
        scoring = cutter.scoring(standard, bool(first))
        identifying, *describing = describing_steps(cutter.symbols, first, bool(self.user))
        stages = [scanning, identifying, *([prefetch_first_pass.on(first)] if first else [])]
        stages += [*matched, *self._spans(), *describing]
        stages += [*scoring, constrain.on(), *cutter.decoding(standard)]
        if self.user:
            tolerance = round(settings.tolerance * GATE_ONE)
            weighing = user_words.Weighing(head=head, user=self.user, tolerance=tolerance)
            stages += [user_words.accept.on(weighing), *cutter.decoding(standard)]
            stages += [user_words.part_deleted.on(weighing), user_words.part_split.on(self.user)]
        if view.fields & CHANCE:
            # The words stand, but the network ranks their doubts far better if it reads them all.
            if first and view.listing == "words":
                stages += [*describing_every_step_instead(cutter.symbols), *scoring]
                stages += [constrain.on(), lift_first_pass.on()]
            else:
                stages.append(constrain.on())
            stages.append(weigh_chances.on(make_odds(head, passes=1 + ADDED_SHARE * bool(first))))
        if self.standard == JIEBA:
            lexicon = self.lexicon.trie
            self.lexicon.load_counts()
            if lexicon is not self.lexicon.as_of(self.model.lexicon):
                stages += matching(lexicon, self.user)
            counts = Counts(lexicon=lexicon, user=lexicon, total=self.lexicon.total)
            stages.append(join_words.on(counts))
        return stages

    def _by_dictionary(self, view: View) -> Stages:
        stages = [scan.on(self._cutter.rules[True])]
        if view.listing == "given words":
            return [*stages, *matching(self.counts.lexicon, self.user), follow_spans.on()]
        stages += [*matching(self.counts.lexicon, self.user), *self._spans()]
        if view.listing == "all":
            return [*stages, views.cut_into_units.on()]
        self.lexicon.load_counts()
        stages += [link.on(FOR_CUTS), route.on(self.counts)]
        return stages + ([user_words.part_split.on(self.user)] if self.user else [])

    def _matching_again(self, view: View, wanted: Trie) -> Stages:
        """Stages that put that trie's words in `matches`, unless the cut has left them there."""
        used = self.lexicon.as_of(self.model.lexicon) if view.by_network else self.counts.lexicon
        return [] if wanted is used else matching(wanted, self.user)

    def _listing(self, view: View) -> Stages:
        if not view.listing.endswith("words"):
            stages = [*self._matching_again(view, self.counts.lexicon), link.on(FOR_LISTINGS)]
            if view.listing.endswith("terms"):
                indexing = terms.Indexing(with_characters=view.listing == "terms")
                folding = terms.fold_text.on(self._cutter.rules[True])
                return [*stages, terms.list_terms.on(indexing), folding]
            lister = views.list_all_words if view.listing == "all" else views.list_for_search
            return [*stages, lister.on()]
        stages = [views.list_words.on()]
        if view.listing == "long words":
            stages.append(views.drop_single_characters.on())
        if view.fields & CHANCE:
            stages.append(views.list_chances.on())
        if view.has_tags:
            stages += [*self._tagging(view), tags.list_tags.on()]
        if view.listing == "unlisted words":
            stages.append(keep_unlisted.on())
        return stages

    def _tagging(self, view: View) -> Stages:
        stages = [*self._matching_again(view, self.lexicon.trie), number_words.on()]
        stages += loaded(Tagger, self.tagger or shipped_tagger()).stages
        if self.user_tags:
            stages.append(tags.apply_user_tags.on(self.user_tags))
        return stages + ([tags.apply_span_tags.on()] if self.patterns else [])
