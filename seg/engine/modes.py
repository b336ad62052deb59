"""Put stages together into each way of cutting."""

from __future__ import annotations

from weakref import WeakKeyDictionary

from seg.engine import hearing, network, views
from seg.engine.marginals import weigh_words
from seg.engine.pipeline import Pipeline, Stage
from seg.engine.quantize import make_head, make_network, state_width
from seg.engine.results import WITH_PROBABILITY, WITH_SPAN, WITH_TAG
from seg.engine.routes import Counts, route
from seg.engine.tagger import RULE_TAGS, Tagger, make_tagger, tag_words
from seg.engine.viterbi import viterbi
from seg.lexicon.matching import make_features, match
from seg.lexicon.trie import Trie
from seg.lexicon.user_matches import screen
from seg.model.stored import Model, shipped_model
from seg.model.symbols import identify, make_symbols
from seg.model.word_facts import describe_words
from seg.native.kernel import LOCK
from seg.text.addresses import keep_addresses
from seg.text.characters import character_table
from seg.text.units import make_rules, scan

# A mode is a view, and whether the network (else the dictionary alone) finds the words.
WORDS, SEARCH, ALL, TAGS, CONFIDENCE = "words", "search", "all", "tags", "confidence"
Mode = tuple[str, bool]
_ROW_FORMS = {TAGS: WITH_TAG, CONFIDENCE: WITH_PROBABILITY}


class Engine:
    """A model as the kernels read it. Tokenizers with the same model share one."""

    def __init__(self, model: Model) -> None:
        self.characters = character_table(*model.folding)
        self.rules = {units: make_rules(self.characters, units) for units in (False, True)}
        self.symbols = make_symbols(model.arrays["characters"], model.arrays["bigrams"])
        self.network = make_network(model)
        self.heads = {standard: make_head(model, standard) for standard in model.standards}
        self.width = max(state_width(model.shape), self.network.bigram_width)
        self.margin = max(model.shape.character_reach, model.shape.bigram_reach)
        self.tagger: Tagger | None = None

    def scoring(self, standard: str) -> list[Stage]:
        return [
            (identify, self.symbols),
            (network.embed, self.network),
            (network.run_lstm, self.network),
            (network.score, self.heads[standard]),
        ]


_ENGINES: WeakKeyDictionary[Model, Engine] = WeakKeyDictionary()


def engine_for(model: Model) -> Engine:
    with LOCK:
        if model not in _ENGINES:
            _ENGINES[model] = Engine(model)
        return _ENGINES[model]


class Modes(dict[Mode, Pipeline]):
    """Pipelines, made when first asked for, over one model and one set of tries.

    `lexicon` is what the network was trained with. `counts` has the dictionary of the other modes.
    """

    def __init__(
        self, model: Model, standard: str, lexicon: Trie, counts: Counts, keep_urls: bool
    ) -> None:
        super().__init__()
        self.model, self.standard, self.lexicon = model, standard, lexicon
        self.counts, self.keep_urls = counts, keep_urls
        self.engine = engine_for(model)
        self.tag_names: tuple[str, ...] = ()

    def __missing__(self, mode: Mode) -> Pipeline:
        with LOCK:
            return self.get(mode) or self.setdefault(mode, self._assemble(*mode))

    def _assemble(self, view: str, by_network: bool) -> Pipeline:
        engine, head = self.engine, self.engine.heads[self.standard]
        rules = engine.rules[self.model.standards[self.standard].units or not by_network]
        dictionary = self._matching(self.counts.lexicon)
        features = [*self._matching(self.lexicon), (make_features, rules)]
        stages: list[Stage] = [(scan, rules), *[(keep_addresses, rules)] * self.keep_urls]
        width = engine.width

        if by_network:
            stages += [*features, *engine.scoring(self.standard), (viterbi, head)]
            if self.counts.user.is_user:
                judge = hearing.Hearing(head=head, user=self.counts.user)
                stages += [(hearing.weigh, judge), (hearing.accept, judge), (viterbi, head)]
                stages += [(hearing.part_deleted, judge)]
            if view == SEARCH and self.counts.lexicon is not self.lexicon:
                stages += dictionary
        else:
            stages += [*dictionary, *[(route, self.counts)] * (view != ALL)]

        listing = {SEARCH: views.list_search_terms, ALL: views.list_all_words}
        stages.append((listing.get(view, views.list_words), rules))
        if view == CONFIDENCE:
            stages.append((weigh_words, head))
        if view == TAGS:
            # A model without a tag head borrows the shipped network for tags.
            model = self.model if self.model.tags else shipped_model()
            self.tag_names = (*RULE_TAGS, *model.tags)
            tagging = engine_for(model)
            tagging.tagger = tagger = tagging.tagger or make_tagger(model)
            if tagging is not engine or not by_network:
                stages += [*features, *tagging.scoring("default")]
            stages += [(describe_words, tagging.symbols), (tag_words, tagger)]
            width = max(width, tagging.width)
        return Pipeline(stages, width, engine.margin, _ROW_FORMS.get(view, WITH_SPAN))

    def _matching(self, lexicon: Trie) -> list[Stage]:
        user = self.counts.user
        users: list[Stage] = [(match, user), (screen, user)] if user.is_user else []
        return [(match, lexicon), *users]
