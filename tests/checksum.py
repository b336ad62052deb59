"""Print checksums of the networks' integer scores, which every CPU must reproduce.

After a shipped network changes: python tests/checksum.py > tests/checksum.txt
"""

import ctypes
import sys
import zlib
from pathlib import Path

import seg
from seg.native import kernel, loader
from seg.native.source import compiler
from seg.native.target import Target, llvm
from seg.runtime.segmenter import state_of
from seg.runtime.views import ENTITIES, PAIRS, WORDS

TESTS = Path(__file__).parent
TEXT = (TESTS.parent / "data" / "sample.txt").read_text("utf-8").replace(" ", "")


def checksum(tokenizer, view, run, labels):
    pipeline, total = state_of(tokenizer).pipeline(view), 0
    for piece in pipeline.pieces(pipeline.prepare([TEXT])):
        scores = getattr(piece, run).scores[: labels * getattr(piece, run).rows]
        total = zlib.crc32(scores.astype("<i4").tobytes(), total)
    return zlib.crc32(ascii(pipeline.results(TEXT)).encode(), total)


if "--mach-o" in sys.argv:  # under ARM emulation: compile for Apple's M1, and load that code here
    # Mach-O puts _ before each name. On a Mac, LLVM takes it off again.
    for name in [*loader._INTERPRETER_FUNCTIONS, *"bzero memset memcpy log log10 exp".split()]:
        llvm().add_symbol(
            f"_{name}", ctypes.cast(getattr(ctypes.CDLL(None), name), ctypes.c_void_p).value
        )
    kernel.load = lambda source: loader.link(
        "_" + source.name,
        compiler().machine_code(source, Target("arm64-apple-darwin", "apple-m1", "")),
    )

released = seg.Tokenizer(model=TESTS / "stored" / "0.1.0" / "adapted.model")
for name, *arguments in (
    ("words", seg.dt, WORDS[True], "cutting", 4),
    ("tags", seg.dt, PAIRS[True], "tagging", 44),
    ("entities", seg.dt, ENTITIES, "naming", 16),
    ("a model of 0.1.0", released, WORDS[True], "cutting", 4),
):
    sys.stdout.buffer.write(f"{checksum(*arguments):08x} {name}\n".encode())
