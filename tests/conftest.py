import os
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pytest

import seg
from seg.model.stored import Model, Shape, Standard, shipped_model

ROOT = Path(__file__).parent.parent
NEEDS = dict.fromkeys(["train", "test_network.py", "test_examples.py", "test_install.py"], "torch")
NEEDS |= {"test_clients.py": "spacy", "test_arrow.py": "pyarrow", "test_embeddings.py": "gensim"}
# Characters that stress each rule: marks that join, emoji parts, controls, surrogates, digits.
AWKWARD = (
    "的我们研究生命起源和服务中国後來㸆𠀀〇，。！ \t\r\n\u3000\0\ufeff\u200b\u200d"
    "\u0301\ufe0f\u20e3"
    "👨👩🏽🇸🇬\ud800\udfff\u1100\u1161\u11a8가각क\u094dष\u093e\u0600\U000e0067\U0010ffff"
    "abCéＡ１209.,%+#-_@:/…—さくらα"
)


@pytest.fixture
def tokenizer():
    return seg.Tokenizer()


@pytest.fixture(scope="session")
def sample_path():
    return ROOT / "data" / "sample.txt"


@pytest.fixture(scope="session")
def sample(sample_path):
    return [line.split() for line in sample_path.read_text("utf-8").splitlines()]


@pytest.fixture(scope="session")
def lines(sample):
    return ["".join(words) for words in sample]


@pytest.fixture(scope="session")
def awkward_texts():
    random = np.random.default_rng(0)
    lengths = [*random.integers(0, 30, 1500), 1023, 1024, 1025, 4096, 4097, 9000]
    return ["".join(AWKWARD[i] for i in random.integers(len(AWKWARD), size=n)) for n in lengths]


@pytest.fixture(scope="session")
def python():
    """Run a fresh interpreter that imports this checkout."""

    def run(*arguments, stdin=b"", env=(), check=True, cwd=None):
        environment = os.environ | {"PYTHONPATH": str(ROOT)} | dict(env)
        command = [sys.executable, *map(str, arguments)]
        done = subprocess.run(
            command, input=stdin, capture_output=True, env=environment, cwd=cwd, timeout=900
        )
        done.stdout, done.stderr = (
            done.stdout.decode().replace(os.linesep, "\n"),
            done.stderr.decode(),
        )
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def toy_model():
    """Make a model with random weights over the given characters."""

    def make(characters, seed=0, tolerance=2.0, units=False, **shape):
        random = np.random.default_rng(seed)
        codes = np.array([0, *sorted(set(map(ord, characters)))], np.int32)
        pairs = np.unique(random.integers(1, len(codes) + 1, (4 * len(codes), 2)), axis=0)
        arrays = {"characters": codes, "bigrams": pairs.astype(np.uint16)}
        standards = {"default": Standard(units, tolerance)}
        model = Model(Shape(**shape), standards, shipped_model().folding, arrays)
        for name, (dtype, size) in model.expected_arrays().items():
            if name == "bigram_embeddings":
                arrays[name] = random.integers(1, 128, size).astype(dtype)
            elif name not in arrays:
                spread = 2 / size[-1] ** 0.5 if name.startswith("lstm") else 1
                arrays[name] = random.normal(0, spread, size).astype(dtype)
        model.check()
        return model

    return make


def pytest_ignore_collect(collection_path):
    """`scripts/test --on` and the emulated systems have only some packages."""
    needed = NEEDS.get(collection_path.name)
    return True if needed and not find_spec(needed) else None
