from itertools import count, islice

import pytest

import seg
from seg.workspace.piece import Piece


@pytest.mark.parametrize("workers", [None, 1, 3])
@pytest.mark.parametrize("mode", [{}, {"HMM": False}, {"cut_all": True}])
def test_a_batch_is_lcut_of_each_text(tokenizer, lines, awkward_texts, workers, mode):
    tokenizer.add_word("小雨，路面")
    texts = [*awkward_texts, "", "".join(lines) * 30, "今天".encode(), *lines * 40, ""]
    wanted = [tokenizer.lcut(text, **mode) for text in texts]
    assert list(tokenizer.cut_batch(iter(texts), workers, **mode)) == wanted


@pytest.mark.parametrize("reach", [1, 2, 3])
def test_short_texts_that_share_a_piece_do_not_see_each_other(toy_model, awkward_texts, reach):
    texts = ["研究\r", "\n生命", "", "3.", "14", "www", ".a.cn", *awkward_texts, "研" * 1024, "究"]
    model = toy_model("".join(texts), character_reach=reach, bigram_reach=reach, layers=2)
    tokenizer = seg.Tokenizer(model=model, keep_urls=True)
    for word in ("研究", "究\n生", "究\0生", "们 研"):
        tokenizer.add_word(word, force=True)
    tokenizer.del_word("服务")
    assert list(tokenizer.cut_batch(texts, 1)) == [tokenizer.lcut(text) for text in texts]


def test_an_endless_source_is_read_only_a_little_ahead():
    numbers = count()
    results = seg.cut_batch((f"第{n}句" for n in numbers), 2)
    assert list(islice(results, 2)) == [["第", "0", "句"], ["第", "1", "句"]]
    assert next(numbers) < 100_000


def test_the_results_before_a_bad_text_are_not_lost():
    results = []
    with pytest.raises(TypeError, match="NoneType"):
        results.extend(seg.cut_batch(["今天下雨"] * 30_000 + [None], 2))
    assert len(results) == 30_000
    with pytest.raises(TypeError, match="NoneType"):
        next(seg.cut_batch([None]))


def test_threads_may_race_to_the_very_first_cut(python, tmp_path):
    code = """
import gc, seg
assert list(seg.cut_batch(["今天下雨"] * 50_000, 8)) == [["今天", "下雨"]] * 50_000
gc.collect()
print(ascii(seg.lcut("今天下雨")))
"""
    done = python("-X", "dev", "-c", code, env={"NUMBA_CACHE_DIR": str(tmp_path)})
    assert done.stdout == ascii(["今天", "下雨"]) + "\n"


def test_bad_arguments():
    assert list(seg.cut_batch([])) == []
    with pytest.raises(TypeError, match="iterable of texts, not str"):
        seg.cut_batch("今天下雨")
    with pytest.raises(ValueError, match="workers"):
        seg.cut_batch([], 0)


HALF_READ = """
import gc, os, sys, threading, time, seg
texts, wanted = ["今天下雨"] * 200_000, [["今天", "下雨"]] * 199_999
def half_read():
    results = seg.cut_batch(texts, 2)
    next(results)
    return results
"""


@pytest.mark.parametrize(
    "program",
    [
        # A thread that outlives the main one, and a handler at exit.
        "def late(): time.sleep(0.3); print(list(half_read()) == wanted)\n"
        "threading.Thread(target=late).start()",
        "import atexit; atexit.register(lambda: print(list(half_read()) == wanted))",
        # Iterators that the collector frees, in any thread; and one that is open at exit.
        "gc.set_threshold(5)\nfor _ in range(60): cycle = [half_read()]; cycle.append(cycle)\n"
        "print(True)",
        "results = half_read()\n"
        "if hasattr(os, 'fork') and (child := os.fork()): os.waitpid(child, 0)\n"
        "else: print(list(results) == wanted)",
        "with seg.dt.lock: print(len(list(seg.Tokenizer().cut_batch(texts, 2))) == len(texts))",
    ],
)
def test_ordinary_programs(python, program):
    done = python("-W", "ignore::DeprecationWarning", "-c", HALF_READ + program)
    assert (done.stdout.strip(), done.stderr) == ("True", "")


def test_an_open_iterator_holds_no_working_memory(monkeypatch):
    made, allocate = [], Piece.allocate
    monkeypatch.setattr(Piece, "allocate", lambda width: made.append(width) or allocate(width))
    iterators = [seg.cut_batch(["今天下雨"] * 30_000, 1) for _ in range(20)]
    assert [next(results) for results in iterators] == [["今天", "下雨"]] * 20
    assert len(made) <= 2


@pytest.mark.parametrize("standard", ["default", "jieba", "ud"])
def test_every_mode_in_bulk_is_its_single_call(lines, awkward_texts, standard):
    tokenizer = seg.Tokenizer(standard=standard)
    tokenizer.add_word("小雨，路面", tag="ns")
    tokenizer.add_pattern(r"\d+年", "t")
    texts = [*awkward_texts[::5], "", "".join(lines) * 30, *lines]
    for mode, call in {
        "search": tokenizer.lcut_for_search,
        "terms": lambda text: seg.search.terms(text, tokenizer=tokenizer),
        "compact_terms": lambda text: seg.search.terms(text, True, tokenizer=tokenizer),
        "tags": seg.posseg.POSTokenizer(tokenizer).lcut,
    }.items():
        assert list(tokenizer.cut_batch(texts, 2, mode=mode)) == list(map(call, texts))
    with pytest.raises(ValueError, match="mode must be one of"):
        tokenizer.cut_batch(texts, mode="serch")
