"""Print checksums of the networks' integer scores, which every CPU must reproduce.

After a shipped network changes: python tests/checksum.py > tests/checksum.txt
"""

import sys
import zlib
from pathlib import Path

import seg
from seg.runtime.segmenter import state_of
from seg.runtime.views import WORDS

TESTS = Path(__file__).parent
TEXT = (TESTS.parent / "data" / "sample.txt").read_text("utf-8").replace(" ", "")


def checksum(tokenizer, view, run, labels):
    pipeline, total = state_of(tokenizer).pipeline(view), 0
    for piece in pipeline.pieces(pipeline.prepare([TEXT])):
        scores = getattr(piece, run).scores[: labels * getattr(piece, run).rows]
        total = zlib.crc32(scores.astype("<i4").tobytes(), total)
    return zlib.crc32(ascii(pipeline.results(TEXT)).encode(), total)


released = seg.Tokenizer(model=TESTS / "stored" / "0.1.0" / "adapted.model")
for name, *arguments in (
    ("words", seg.dt, WORDS[True], "cutting", 4),
    ("a model of 0.1.0", released, WORDS[True], "cutting", 4),
):
    sys.stdout.buffer.write(f"{checksum(*arguments):08x} {name}\n".encode())
