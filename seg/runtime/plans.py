"""Put stages together into each view."""

from __future__ import annotations

from dataclasses import dataclass

from seg.engine import tags, terms, user_words, views
from seg.engine.boundaries import constrain
from seg.engine.joining import join_words
from seg.engine.lattice import FOR_CUTS, FOR_LISTINGS, link
from seg.engine.marginals import make_odds, weigh_chances
from seg.engine.pipeline import Pipeline
from seg.engine.results import CHANCE
from seg.engine.routes import Counts, route
from seg.engine.tagger import tag_words
from seg.engine.vectors import GATE_ONE
from seg.lexicon.features import make_features
from seg.lexicon.lexicon import Lexicon
from seg.lexicon.matching import match
from seg.lexicon.trie import Trie
from seg.lexicon.user_matches import screen
from seg.model.stored import Model, shipped_model
from seg.model.word_facts import describe_words
from seg.model.words import number_words
from seg.runtime.networks import cutter_for
from seg.runtime.views import View
from seg.support.lock import LOCK
from seg.text.patterns import Patterns, bind_spans, follow_spans
from seg.text.seams import settle
from seg.text.units import Rules, scan
from seg.workspace.stage import BoundStage

Stages = list[BoundStage]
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

    @property
    def user(self) -> Trie | None:
        return self.counts.user if self.counts.user.is_user else None

    def __missing__(self, view: View) -> Pipeline:
        if not isinstance(view, View):
            raise TypeError(f"expected a View from seg.runtime.views, not {view!r}")
        with LOCK:
            return self.get(view) or self.setdefault(view, self._pipeline(view))

    def _pipeline(self, view: View) -> Pipeline:
        cutter = cutter_for(self.model)
        rules = cutter.rules[True]
        if view.listing == "query terms":
            stages = [scan.on(rules), terms.list_query_terms.on(), terms.fold_text.on(rules)]
        else:
            stages = self._by_network(view) if view.by_network else self._by_dictionary(view)
            stages += [settle.on(), *self._listing(view)]
        return Pipeline(
            stages, width=cutter.width, margin=cutter.margin, fields=view.fields,
            tag_names=self.tag_names, patterns=self.patterns,
        )  # fmt: skip

    def _spans(self) -> Stages:
        return [bind_spans.on()] if self.patterns else []

    def _by_network(self, view: View) -> Stages:
        standard = "default" if self.standard == JIEBA else self.standard
        cutter, settings = cutter_for(self.model), self.model.standards[standard]
        rules, head = cutter.rules[settings.units], cutter.heads[standard]
        stages = reading(rules, self.lexicon.as_of(self.model.lexicon), self.user) + self._spans()
        stages += [*cutter.scoring(standard), *cutter.decoding(standard)]
        if self.user:
            tolerance = round(settings.tolerance * GATE_ONE)
            weighing = user_words.Weighing(head=head, user=self.user, tolerance=tolerance)
            stages += [user_words.accept.on(weighing), *cutter.decoding(standard)]
            stages += [user_words.part_deleted.on(weighing), user_words.part_split.on(self.user)]
        if view.fields & CHANCE:
            stages += [constrain.on(), weigh_chances.on(make_odds(head))]
        if self.standard == JIEBA:
            lexicon = self.lexicon.trie
            if lexicon is not self.lexicon.as_of(self.model.lexicon):
                stages += matching(lexicon, self.user)
            counts = Counts(lexicon=lexicon, user=lexicon, total=self.lexicon.total)
            stages.append(join_words.on(counts))
        return stages

    def _by_dictionary(self, view: View) -> Stages:
        stages = [scan.on(cutter_for(self.model).rules[True])]
        if view.listing == "given words":
            return [*stages, *matching(self.counts.lexicon, self.user), follow_spans.on()]
        stages += [*matching(self.counts.lexicon, self.user), *self._spans()]
        if view.listing == "all":
            return [*stages, views.cut_into_units.on()]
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
                folding = terms.fold_text.on(cutter_for(self.model).rules[True])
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
        return stages

    def _tagging(self, view: View) -> Stages:
        shipped = cutter_for(shipped_model())
        stages = self._matching_again(view, self.lexicon.trie)
        if self.model is not shipped_model() or not view.by_network:
            stages += [make_features.on(shipped.rules[False]), *shipped.scoring("default")]
        stages += [number_words.on(), describe_words.on(), tag_words.on(shipped.tagger)]
        if self.user_tags:
            stages.append(tags.apply_user_tags.on(self.user_tags))
        return stages + ([tags.apply_span_tags.on()] if self.patterns else [])
