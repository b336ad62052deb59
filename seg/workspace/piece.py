"""The working memory that the stages of a cut hand to one another.

Text goes through in pieces of at most STEPS steps. A step is a grapheme cluster, a run of letters
or a run of digits. Each field has one meaning; `width` is that of the widest network.
"""

from seg.native.struct import Bytes, Floats, Int16s, Int32s, Int64s, Struct, sized

STEPS = 1024
MAX_WORD_LENGTH = 256
FEATURES = 16
PAD = 4  # the furthest that a network's input may reach to either side, plus one
MAX_LOOKUPS = 16
MAX_LABELS = 64
GAPS_AT_ONCE = 16  # in vector code, which runs over the end of a piece by up to so many
SHORT_TEXT = 4096  # characters that are cut in a single call
WORDS_PER_BLOCK = 1 << 16  # after so many, a longer cut returns to Python

_GAPS = STEPS + 2 + GAPS_AT_ONCE
_MATCHES = 2 * STEPS * MAX_WORD_LENGTH + 1  # of two tries
_WORDS = WORDS_PER_BLOCK + _MATCHES + 5 * STEPS


class Text(Struct):
    """One text or many, end to end, and how far the cut has come."""

    codes: Int32s = sized(SHORT_TEXT)
    ends: Int64s = sized(1)  # of each text
    spans: Int64s = sized(0)  # (spans, 3) start, end and tag of words that are given in advance
    index: int = 0  # of the text that `position` is in
    position: int = 0
    end: int = 0  # of the texts that may share the piece
    word_start: int = 0  # before `position` if a word is longer than a piece
    covered: int = 0  # full mode: the end of the last word given out


class Steps(Struct):
    count: int
    starts: Int64s = sized(_GAPS)  # offsets into the codes
    letters: Int32s = sized(_GAPS)  # each step's first code, folded
    symbols: Int32s = sized(_GAPS)  # each step as the networks know it
    kinds: Bytes = sized(_GAPS)


class Matches(Struct):
    """Dictionary words in the piece: the lexicon's, then the user's; each by length, then start."""

    count: int
    first_user: int
    reach: int  # the longest word of any trie
    starts: Int32s = sized(_MATCHES)
    lengths: Int32s = sized(_MATCHES)
    slots: Int32s = sized(_MATCHES)
    values: Int32s = sized(_MATCHES)


class Walks(Struct):
    """The walks down a trie that are still going."""

    letters: Int32s = sized(_GAPS)  # by step, for a trie that does not fold
    starts: Int32s = sized(_GAPS)
    keys: Int64s = sized(_GAPS)  # of the node that each looks for next
    homes: Int64s = sized(_GAPS)  # and where


class Lattice(Struct):
    """The matches that start at each step, as linked lists from short to long."""

    firsts: Int32s = sized(_GAPS)
    nexts: Int32s = sized(_MATCHES)


class Route(Struct):
    scores: Floats = sized(_MATCHES)  # each match's log probability
    totals: Floats = sized(_GAPS)  # of the best route from each step
    ends: Int32s = sized(_GAPS)  # of that route's first word
    scored_slots: Int32s = sized(STEPS)  # a small cache: which match had each user word


class Joins(Struct):
    """The matches that would join whole words, and the best route through them."""

    words_to: Int32s = sized(_GAPS)  # how many words start at or before each gap
    own: Int32s = sized(_GAPS)  # the match that is the word starting there
    found: Int32s = sized(_MATCHES)
    firsts: Int32s = sized(_GAPS)
    nexts: Int32s = sized(_MATCHES)
    totals: Floats = sized(_GAPS)
    lengths: Int32s = sized(_GAPS)
    chosen: Int32s = sized(_GAPS)  # where the best route from there makes its first join


class Verdicts(Struct):
    """What became of each user match."""

    costs: Int64s = sized(_MATCHES)
    outcomes: Bytes = sized(_MATCHES)


class Contest(Struct):
    queue: Int32s = sized(_GAPS)  # the affordable matches of one length
    winners: Int32s = sized(_GAPS)
    taken: Bytes = sized(_GAPS)
    paths: Int64s = sized(2 * MAX_LABELS)


class Run(Struct):
    """One network's pass over the piece. A row is a step or, for the tagger, a word."""

    rows: int
    steps: Int32s = sized(_GAPS)  # the step of each row
    breaks: Bytes = sized(_GAPS)  # not 0 where the BiLSTM starts afresh
    ids: Int32s = sized(_GAPS * MAX_LOOKUPS)  # (rows, lookups)
    inputs: Bytes = sized(per_width=_GAPS)  # (rows, input size) 7-bit vectors, then features
    cells: Int16s = sized(per_width=2)
    layers: Bytes = sized(per_width=2 * _GAPS)  # (2, 1 + rows + 1, 2 * hidden) 7-bit outputs
    states: Int16s = sized(per_width=_GAPS)  # (rows, 2 * hidden + features) of the last layer
    scores: Int32s = sized(_GAPS * MAX_LABELS)  # (rows, labels)
    constraints: Bytes = sized(_GAPS)  # which row of the head's penalties applies
    forward: Int64s = sized(_GAPS * MAX_LABELS)  # (rows + 1, labels) best scores before each row
    backward: Int64s = sized(_GAPS * MAX_LABELS)  # the same from each row on
    labels: Bytes = sized(_GAPS)
    decoded: int  # whether `labels` still fits `constraints`


class Marginals(Struct):
    """The CRF's sums over paths, scaled row by row; each (rows + 1, BMES)."""

    weights: Floats = sized(4 * _GAPS)
    forward: Floats = sized(4 * _GAPS)
    backward: Floats = sized(4 * _GAPS)


class Words(Struct):
    """The piece's words, in steps."""

    count: int
    firsts: Int32s = sized(_GAPS)
    at_step: Int32s = sized(_GAPS)
    keys: Int64s = sized(_GAPS)  # a hash of its symbols
    values: Int32s = sized(_GAPS)  # of the lexicon's entry, or 0
    is_users: Bytes = sized(_GAPS)


class Output(Struct):
    """What the caller gets, in offsets. It gathers over pieces."""

    count: int
    first: int  # of this piece's
    starts: Int64s = sized(_WORDS)
    ends: Int64s = sized(_WORDS)
    tags: Int32s = sized(_WORDS)
    chances: Floats = sized(_WORDS)


class Piece(Struct):
    text: Text
    steps: Steps
    gaps: Bytes = sized(_GAPS)
    matches: Matches
    walks: Walks
    features: Bytes = sized(_GAPS * FEATURES)
    lattice: Lattice
    route: Route
    step_ids: Int32s = sized(STEPS + 2 * PAD)  # in a network's vocabulary, after PAD edges
    gap_scores: Int16s = sized(_GAPS)  # the first pass's; above 0 for a cut
    doubts: Bytes = sized(_GAPS)  # by gap: whether the network must read round it
    rows: Int32s = sized(_GAPS)  # each step's row in `cutting`; stale if it has none
    cutting: Run
    verdicts: Verdicts
    contest: Contest
    boundaries: Bytes = sized(_GAPS)  # by gap: 1 where a word starts
    joins: Joins
    marginals: Marginals
    chances: Floats = sized(_GAPS)  # by step; a word's probability is their product
    words: Words
    tagging: Run
    tags: Int32s = sized(_GAPS)  # by word, from the network or a rule
    own_tags: Int32s = sized(_GAPS)  # by word, from the user
    naming: Run
    kept: int  # the steps whose words are final; the next piece reads the rest again
    output: Output
