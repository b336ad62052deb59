"""Cut Chinese text into words: a drop-in for jieba."""

import logging  # programs say `jieba.logging.INFO`
import os
import re
import sys
from importlib import import_module
from types import ModuleType

from seg._compat import (
    PY2,
    check_paddle_install,
    default_encoding,
    default_logger,
    disable_parallel,
    enable_paddle,
    enable_parallel,
    get_module_res,
    log_console,
    re_eng,
    re_han_default,
    re_skip_default,
    re_userdict,
    resolve_filename,
    setLogLevel,
    strdecode,
    string_types,
    text_type,
    xrange,
)
from seg.compat.importer import install_as_jieba
from seg.engine.entities import Entity
from seg.lexicon.lexicon import DICTIONARY_NAME as DEFAULT_DICT_NAME
from seg.runtime.ahead import compile_ahead
from seg.support.errors import DictionaryWarning, InputError
from seg.tokenizer import Tokenizer, dt
from seg.vocabulary import Vocabulary, ngrams

__version__ = "0.2.0"

DEFAULT_DICT = None
pool = None
_get_abs_path = os.path.abspath

add_pattern = dt.add_pattern
add_word = dt.add_word
calc = dt.calc
check_initialized = dt.check_initialized
cut = dt.cut
cut_batch = dt.cut_batch
cut_for_search = dt.cut_for_search
cut_with_confidence = dt.cut_with_confidence
del_word = dt.del_word
entities = dt.entities
get_DAG = dt.get_DAG
get_dict_file = dt.get_dict_file
get_FREQ = dt.get_FREQ
initialize = dt.initialize
lcut = dt.lcut
lcut_for_search = dt.lcut_for_search
learn = dt.learn
load_userdict = dt.load_userdict
set_dictionary = dt.set_dictionary
suggest_freq = dt.suggest_freq
tokenize = dt.tokenize
user_word_tag_tab = dt.user_word_tag_tab

__all__ = [
    "DEFAULT_DICT", "DEFAULT_DICT_NAME", "DictionaryWarning", "Entity", "InputError", "Tokenizer",
    "Vocabulary", "add_pattern", "add_word", "calc", "check_initialized", "compile_ahead", "cut",
    "cut_batch", "cut_for_search", "cut_with_confidence", "default_logger", "del_word",
    "disable_parallel", "dt", "enable_paddle", "enable_parallel", "entities", "get_DAG", "get_FREQ",
    "get_dict_file", "initialize", "install_as_jieba", "lcut", "lcut_for_search", "learn",
    "load_userdict", "log_console", "ngrams", "re_eng", "re_han_default", "re_skip_default",
    "re_userdict", "setLogLevel", "set_dictionary", "strdecode", "suggest_freq", "tokenize",
    "user_word_tag_tab",
]  # fmt: skip


def __getattr__(name: str) -> ModuleType:
    if name in ("analyse", "arrow", "finalseg", "posseg", "search", "train"):
        return import_module(f"seg.{name}")
    raise AttributeError(f"module 'seg' has no attribute {name!r}")
