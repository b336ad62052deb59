import copy
import multiprocessing
import os
import pickle
import threading
from pathlib import Path

import pytest

import seg
from seg.runtime.segmenter import state_of


@pytest.mark.parametrize(
    ("word", "text"),
    [
        ("澜舟阁", "他们约在澜舟阁吃饭"),
        ("再见了夏天", "她唱了一首再见了夏天"),
        ("*ST南岸", "今天*ST南岸跌停"),
        ("<URL>", "链接被换成<URL>了"),
        ("TCP/IP", "他在学TCP/IP协议"),
        ("1/2", "加入1/2勺盐"),
        ("deep learning", "我喜欢deep learning这门课"),
        ("β射线源", "实验用到β射线源"),
        ("すし", "我想吃おすし"),
        ("すし", "我想去すしや"),
        ("𠮷田屋", "去𠮷田屋吃饭"),
        ("你好，世界", "程序输出你好，世界就结束了"),
        ("--force", "加上---force参数"),
    ],
)
@pytest.mark.parametrize("HMM", [True, False])
def test_an_added_word_comes_out_whole(tokenizer, word, text, HMM):
    tokenizer.add_word(word)
    assert word in tokenizer.lcut(text, HMM=HMM)
    assert word in tokenizer.lcut(text, cut_all=True)
    assert word in tokenizer.lcut_for_search(text, HMM=HMM)


def test_words_match_across_script_width_and_case_but_digits_match_exactly(tokenizer):
    tokenizer.add_word("Nova 9发布会")
    assert "ＮＯＶＡ\u3000９發布會" in tokenizer.lcut("參加ＮＯＶＡ\u3000９發布會")
    assert "Nova" in tokenizer.lcut("参加Nova 8发布会")


@pytest.mark.parametrize("standard", ["default", "pku", "ud"])
@pytest.mark.parametrize(
    ("word", "unit"),
    [("art", "started"), ("110", "311025"), ("A1", "A1B2"), ("14", "3.14"), ("版本A", "AB")],
)
def test_no_word_begins_or_ends_inside_letters_or_digits(standard, word, unit):
    tokenizer = seg.Tokenizer(standard=standard)
    tokenizer.add_word(word, force=True)
    text = f"这个版本{unit}不错"
    plain = seg.Tokenizer(standard=standard)
    for mode in ({}, {"HMM": False}, {"cut_all": True}):
        assert tokenizer.lcut(text, **mode) == plain.lcut(text, **mode)


def test_the_network_overrules_a_false_match_unless_it_is_forced(tokenizer):
    text = "他们的发展中国家政策"
    before = tokenizer.lcut(text)
    tokenizer.add_word("们的")
    assert tokenizer.lcut(text) == before
    tokenizer.add_word("们的", force=True)
    assert tokenizer.lcut(text)[:2] == tokenizer.lcut(text, HMM=False)[:2] == ["他", "们的"]


def test_the_longer_of_two_words_wins(tokenizer):
    tokenizer.load_userdict(["青岚", "青岚山庄", "山庄酒店"], force=True)
    assert tokenizer.lcut("住在青岚山庄")[-1] == "青岚山庄"


def test_a_small_count_never_harms_a_known_word(tokenizer):
    count = tokenizer.get_FREQ("广州")
    tokenizer.add_word("广州", 1)
    assert tokenizer.get_FREQ("广州") == count
    assert "广州" in tokenizer.lcut("他在广州工作", HMM=False)


@pytest.mark.parametrize("mode", [{}, {"HMM": False}, {"cut_all": True}])
def test_a_deleted_word_and_its_deleted_parts_never_come_out(tokenizer, mode):
    deleted = {"中华人民共和国", "人民共和国", "中华人民", "共和国", "C++", "T恤"}
    text = "中华人民共和国的T恤和C++"
    assert {"中华人民共和国", "C++", "T恤"} <= set(tokenizer.lcut(text, **mode))
    for word in deleted:
        tokenizer.del_word(word)
    assert not deleted & {*tokenizer.lcut(text, **mode), *tokenizer.lcut_for_search(text)}
    tokenizer.add_word("中华人民共和国")
    assert "中华人民共和国" in tokenizer.lcut(text, **mode)


def test_deleting_a_single_unit_changes_nothing(tokenizer):
    for word in ("的", "abc", "3.14", "..."):
        tokenizer.del_word(word)
    assert tokenizer.lcut("abc的3.14...") == ["abc", "的", "3.14", "..."]


def test_a_word_is_found_wherever_a_piece_ends(tokenizer):
    word = "风起，云涌 " * 30 + "时"
    tokenizer.add_word(word, force=True)
    for length in range(700, 1100, 7):
        assert word in tokenizer.lcut("好的，" * (length // 3) + word + "好的，" * 400)


def test_tokenizers_share_nothing(tokenizer):
    tokenizer.add_word("今天下雨")
    tokenizer.del_word("我们")
    assert (
        seg.Tokenizer().lcut("我们今天下雨") == seg.lcut("我们今天下雨") == ["我们", "今天", "下雨"]
    )


def test_the_main_dictionary_as_a_user_dictionary_changes_nothing(tokenizer):
    tokenizer.load_userdict(Path(seg.__file__).with_name(seg.DEFAULT_DICT_NAME))
    assert not state_of(tokenizer).user.entries


@pytest.mark.parametrize(
    ("arguments", "error"),
    [((None,), TypeError), (("词", -1), ValueError), (("词", "many"), ValueError),
     (("长" * 257,), ValueError), (("词", 1, 2), TypeError)],
)  # fmt: skip
def test_bad_words_are_refused(tokenizer, arguments, error):
    with pytest.raises(error):
        tokenizer.add_word(*arguments)


def with_words():
    tokenizer = seg.Tokenizer(standard="pku")
    tokenizer.add_word("们的", tag="nz", force=True)
    tokenizer.del_word("朋友")
    return tokenizer, "他们的朋友", ["他", "们的", "朋", "友"]


@pytest.mark.parametrize(
    "clone", [copy.copy, copy.deepcopy, lambda t: pickle.loads(pickle.dumps(t))]
)
def test_copies_carry_the_words_and_then_go_their_own_way(clone):
    tokenizer, text, words = with_words()
    other = clone(tokenizer)
    assert (other.lcut(text), other.user_word_tag_tab) == (words, {"们的": "nz"})
    other.add_word("朋友", tag="n")
    assert (tokenizer.lcut(text), tokenizer.user_word_tag_tab) == (words, {"们的": "nz"})
    assert len(pickle.dumps(tokenizer)) < 1000


@pytest.mark.parametrize("method", multiprocessing.get_all_start_methods())
def test_bound_methods_work_in_other_processes(method):
    tokenizer, text, words = with_words()
    with multiprocessing.get_context(method).Pool(1) as pool:
        assert pool.map(tokenizer.lcut, [text] * 3) == [words] * 3


@pytest.mark.skipif(os.name == "nt", reason="no fork")
def test_a_fork_during_loading_does_not_hang(python):
    code = """
import os, threading, seg
threading.Thread(target=seg.load_userdict, args=([f"词{n}号" for n in range(99999)],)).start()
if child := os.fork():
    os.waitpid(child, 0)
else:
    seg.add_word("今天下雨"); print(seg.lcut("今天下雨"), flush=True); os._exit(0)
"""
    assert python("-c", code).stdout == "['今天下雨']\n"


def test_threads_cut_rightly_while_the_trie_grows(tokenizer, lines):
    tokenizer.add_word("们的", force=True)
    text = "".join(lines[:30]) + "他们的"
    wanted, done, results = tokenizer.lcut(text), threading.Event(), []

    def keep_cutting():
        while not done.is_set():
            results.append(tokenizer.lcut(text) == wanted)

    threads = [threading.Thread(target=keep_cutting) for _ in range(2)]
    for thread in threads:
        thread.start()
    try:
        for number in range(20_000):
            word = f"{chr(0x3400 + number % 999)}{chr(0x3400 + number // 999)}岚"
            tokenizer.add_word(word, force=True)
            assert number % 50 or word in tokenizer.lcut(f"我看{word}了")
    finally:
        done.set()
        for thread in threads:
            thread.join()
    assert results and all(results)


def test_nested_repeats_are_cut_by_the_longest(tokenizer):
    tokenizer.load_userdict(["哈" * length for length in range(2, 257)])
    for HMM in (True, False):
        words = tokenizer.lcut("哈" * 2000, HMM=HMM)
        assert sum(map(len, words)) == 2000 and len(words) < 16
