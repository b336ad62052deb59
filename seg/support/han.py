"""Which characters are Han: the one definition that kernels and Python share."""

import re

# The inside of a regular expression's character class. U+25CB is a common way to write zero.
HAN_RANGES = (
    "\u25cb\u3005\u3007\u3021-\u3029\u3038-\u303b\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufa6d"
    "\ufa70-\ufad9\U00016fe2\U00016fe3\U00016ff0-\U00016ff6\U00020000-\U0003347f"
)
HAN_RUN = re.compile(f"[{HAN_RANGES}]+")


def has_han(text: str) -> bool:
    return HAN_RUN.search(text) is not None


def is_han(text: str) -> bool:
    return HAN_RUN.fullmatch(text) is not None


def count_han(text: str) -> int:
    return sum(map(len, HAN_RUN.findall(text)))
