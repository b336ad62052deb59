"""How these files were made, with commit 532474a installed. Never write them again."""

import json
import pickle
import tempfile
from pathlib import Path

import seg
import seg.analyse
import seg.posseg
from seg.train import train

HERE = Path(__file__).parent
SAMPLE = HERE.parents[2] / "data" / "sample.txt"
TEXTS = [
    "他们的朋友在图书馆看星澜晚霜的说明书，花了3.5小时",
    "这是医生的建议：多喝水，少熬夜，每天坚持锻炼身体",
    "性价比较高的產品很受歡迎，详见https://example.org/a",
]

with tempfile.TemporaryDirectory() as folder:
    train(SAMPLE, HERE / "scratch.model", hidden=8, epochs=8, progress=False)
    joined = Path(folder, "joined.txt")
    joined.write_text(SAMPLE.read_text("utf-8").replace(" 的", "的"), "utf-8")
    train(joined, HERE / "adapted.model", base=HERE / "scratch.model", progress=False)
    Path(folder, "main.txt").write_text("他们 9 r\n的朋友 5 n\n星澜晚霜 3 nz\n说明 4 v\n", "utf-8")
    with_main = seg.Tokenizer(Path(folder, "main.txt"))

with_words = seg.Tokenizer(standard="pku", keep_urls=True)
with_words.add_word("们的", tag="x1", force=True)
with_words.add_word("星澜晚霜", 300, "nz")
with_words.add_word("多喝水")
with_words.del_word("朋友")
with_words.suggest_freq(("图", "书馆"), True)
with_model = seg.Tokenizer(model=HERE / "adapted.model")
with_model.add_word("星澜晚霜")
keywords = seg.analyse.TFIDF()
keywords.tokenizer, keywords.idf_freq, keywords.median_idf = with_words, {"星澜晚霜": 20.0}, 2.0

for name, thing in {
    "user-words": with_words,
    "custom-model": with_model,
    "main-dictionary": with_main,
    "bound-method": with_words.lcut,
    "tagger": seg.posseg.POSTokenizer(with_words).lcut,
    "pairs": [seg.posseg.pair("音乐", "n")],
    "keywords": keywords.extract_tags,
}.items():
    (HERE / f"{name}.pickle").write_bytes(pickle.dumps(thing))

vocabulary = seg.Vocabulary(max_size=6).fit([["的", "猫", "的", "狗"], ["猫", "的", "鱼", "鸟"]])
vocabulary.save(HERE / "vocabulary.json")
(HERE / "vocabulary.pickle").write_bytes(pickle.dumps(vocabulary))

tokenizers = {name: seg.Tokenizer(model=HERE / f"{name}.model") for name in ("scratch", "adapted")}
results = {
    name: [list(tokenizer.cut_with_confidence(text)) for text in TEXTS]
    for name, tokenizer in (tokenizers | {"custom-model": with_model}).items()
}
(HERE / "results.json").write_text(json.dumps(results, ensure_ascii=False) + "\n", "utf-8")
