from itertools import product

import regex

from seg.text.characters import character_table, grapheme_class
from seg.text.graphemes import state_machine

ONE_OF_EACH_CLASS = "a\r\n\0\u200c\u0301\u094d\u1cf5\u200d\u093e\u0600🇸👨क\u1100\u1161가\u11a8각"


def test_the_machine_never_parts_what_regex_joins_and_joins_little_more():
    moves, table = state_machine().tolist(), character_table()
    classes = {c: int(grapheme_class(table[ord(c)])) for c in ONE_OF_EACH_CLASS}
    texts = [*product(classes, repeat=3), *product("\u200c\u0301\u094d\u200d🇸👨क", repeat=5)]
    for text in map("".join, texts):
        state, starts = 0, set()
        for at, character in enumerate(text):
            state, joins = divmod(moves[state + classes[character]], 2)
            starts |= set() if joins else {at}
        wanted = {match.start() for match in regex.finditer(r"\X", text)}
        assert starts <= wanted, ascii(text)
        assert all(text[at] == "क" for at in wanted - starts), ascii(text)
