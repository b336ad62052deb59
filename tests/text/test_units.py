from itertools import accumulate

import pytest
import regex

import seg


@pytest.mark.parametrize("HMM", [True, False])
@pytest.mark.parametrize(
    "expected",
    [
        "iPhone15|和|3.14|和|50%|和|C++|和|C#|和|AT&T",
        "3.5|kg| |-|5| |12|:|30| |2024|-|01|-|05| |2024|年",
        "1,000.5| |v1.2.3| |192.168.1.1| |1,234,567|元",
        "1|,|23| |1234|,|567| |100|，|200| |0.5|,|100",
        "a|_|b| |e|-|mail| |don|'|t| |x|@|y|.|cn",
        "好|……|好|——|好|...|！|！",
        "café| |naïve| |привет| |さくら| |한국어| |ＡＢＣ１２３| |９．５％",
        "👨‍👩‍👧|🇫🇷|🇩🇪|👋🏿|1️⃣|2️⃣|e\u0301",
        "好|\r\n|\n|\t|\u3000|\xa0| | |\0|\ufeff|\u200b|\ud800|好",
    ],
)
def test_characters_are_cut_by_rule(tokenizer, expected, HMM):
    assert tokenizer.lcut(expected.replace("|", ""), HMM=HMM) == expected.split("|")


@pytest.mark.parametrize("standard", ["default", "pku", "ud"])
@pytest.mark.parametrize("HMM", [True, False])
def test_any_text_joins_back_and_keeps_its_graphemes(awkward_texts, standard, HMM):
    tokenizer = seg.Tokenizer(standard=standard, keep_urls=HMM)
    for word in ("👨", "a.", "的\u0301", "さく", "，。", "2 0", "\u1100\u1161"):
        tokenizer.add_word(word, force=True)
    tokenizer.del_word("我们")
    for text in awkward_texts:
        words = tokenizer.lcut(text, HMM=HMM)
        assert "".join(words) == text
        assert all(words)
        ends = {match.end() for match in regex.finditer(r"\X", text)}
        assert ends.issuperset(accumulate(map(len, words))), ascii(text)


@pytest.mark.parametrize(
    "unit",
    ["a1" * 20_000, "a" * 50_000, "好" + "\u0301" * 50_000, "👨\u200d" * 9000 + "👨"],
    ids=len,
)
def test_a_unit_longer_than_a_piece_stays_whole(tokenizer, unit):
    for cut in (tokenizer.lcut, tokenizer.lcut_for_search, lambda t: tokenizer.lcut(t, True)):
        assert cut(f"前面 {unit} 后面") == ["前面", " ", unit, " ", "后面"]


@pytest.mark.parametrize(
    "address",
    [
        "https://example.org/a/b?x=1&y=%20#top",
        "www.example.org/a",
        "first.last+tag@mail.example.org",
    ],
)
def test_addresses_stay_whole_on_request(tokenizer, address):
    text = f"请看{address}, 或者({address})。"
    assert address not in tokenizer.lcut(text)
    tokenizer.keep_urls = True
    assert tokenizer.lcut(text).count(address) == 2
    assert tokenizer.lcut("a@b 和 @某人")[:3] == ["a", "@", "b"]


@pytest.mark.parametrize("standard", ["default", "pku"])
def test_an_address_longer_than_a_piece_stays_whole(standard):
    tokenizer, url = (
        seg.Tokenizer(standard=standard, keep_urls=True),
        "http://a.cn/" + "b/1-" * 3000,
    )
    wanted = ["请", "看", url, "。"]
    for mode in ({}, {"HMM": False}, {"cut_all": True}):
        assert tokenizer.lcut("".join(wanted), **mode)[-2:] == wanted[-2:]
    assert next(tokenizer.cut_batch(["".join(wanted)]))[-2:] == wanted[-2:]
