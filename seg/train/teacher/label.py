"""Label unsegmented text with the teacher, in parts, so that a killed run resumes."""

from __future__ import annotations

import hashlib
import os
import warnings
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, pairwise
from pathlib import Path

import numpy as np
import onnxruntime
import torch
from onnxruntime.quantization import quantize_dynamic
from tqdm import tqdm

from seg.support.files import read_lines
from seg.support.outputs import replacing, write_text
from seg.train.teacher.fit import load_teacher
from seg.train.teacher.network import Teacher, batches_by_length, piece_spans

_PART_CHARACTERS = 50_000
_BATCH_CHARACTERS = 500


def label_files(
    teacher_path: Path, texts: Sequence[Path], output: Path, *, encoding: str = "utf-8"
) -> None:
    """Write `output/pku/*.txt` (word/tag) and `output/ud/*.txt` (words): folders of corpora.

    The same share of every file is done at any moment, so a stopped run is a fair sample.
    """
    parts = [part for path in texts for part in _parts(path, encoding)]
    labeller = Labeller(teacher_path)
    for standard in labeller.standards:
        (output / standard).mkdir(parents=True, exist_ok=True)

    def label_part(part: tuple[float, str, list[str]]) -> None:
        _, name, lines = part
        if not all((output / standard / name).exists() for standard in labeller.standards):
            for standard, labelled in labeller.label(lines).items():
                write_text(output / standard / name, "".join(f"{line}\n" for line in labelled))

    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for _ in tqdm(pool.map(label_part, sorted(parts)), "labels", len(parts), mininterval=5):
            pass


def _parts(path: Path, encoding: str) -> list[tuple[float, str, list[str]]]:
    """Return (share of the file before it, file name, lines) for each part."""
    groups: dict[int, list[str]] = {}
    lines = read_lines(path, encoding)
    for line, end in zip(lines, accumulate(map(len, lines)), strict=True):
        groups.setdefault(end // _PART_CHARACTERS, []).append(line)
    parts = []
    for index, group in enumerate(g for g in groups.values() if "".join(g).strip()):
        # The digest keeps an edited file from being taken as done.
        digest = hashlib.sha256("\n".join(group).encode()).hexdigest()[:8]
        name = f"{path.name.split('.')[0]}-{index:05}-{digest}.txt"
        parts.append((index / len(groups), name, group))
    return parts


class Labeller:
    """The teacher as int8 ONNX, which is twice as fast on a CPU as torch."""

    def __init__(self, teacher_path: Path) -> None:
        self._teacher = load_teacher(teacher_path)
        self.standards = self._teacher.standards
        exported = teacher_path.with_suffix(".onnx")
        if not exported.exists() or exported.stat().st_mtime < teacher_path.stat().st_mtime:
            _export(self._teacher, exported)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(exported, options)

    def label(self, lines: Sequence[str]) -> dict[str, list[str]]:
        """Return corpus lines for each standard. A space in the text starts a new line."""
        texts = ["".join(line.split()) for line in lines]
        pieces = [text[start:end] for text in texts for start, end in piece_spans(text)]
        labelled: dict[str, list[str]] = {standard: [] for standard in self.standards}
        if not pieces:
            return labelled
        scores = torch.from_numpy(np.concatenate(self._scores(pieces)))  # (characters, outputs)
        *bmes, tags = scores.split([4] * len(self.standards) + [len(self._teacher.tags)], dim=1)
        tag_sums = np.pad(tags.log_softmax(1).double().cumsum(0).numpy(), ((1, 0), (0, 0)))
        text = "".join(texts)
        breaks = {0, *accumulate(len(run) for line in lines for run in line.split())}
        for standard, head in zip(self.standards, bmes, strict=True):
            chance = head.softmax(1).numpy()
            # Both neighbours vote on a gap: E or S before it, B or S after it.
            votes = chance[:-1, 2:].sum(1) + chance[1:, 0] + chance[1:, 3]
            cuts = sorted(breaks.union((np.flatnonzero(votes > 1) + 1).tolist()))
            words = [text[start:end] for start, end in pairwise(cuts)]
            if standard == "pku":
                best = np.diff(tag_sums[cuts], axis=0).argmax(1)
                words = [f"{w}/{self._teacher.tags[t]}" for w, t in zip(words, best, strict=True)]
            labelled[standard] = list(_lines(words, [cut in breaks for cut in cuts[1:]]))
        return labelled

    def _scores(self, pieces: Sequence[str]) -> list[np.ndarray]:
        scores = {}
        for batch in batches_by_length(pieces, _BATCH_CHARACTERS):
            ids = self._teacher.encode([pieces[index] for index in batch]).numpy()
            for index, row in zip(batch, self._session.run(None, {"ids": ids})[0], strict=True):
                scores[index] = row[: len(pieces[index])]
        return [scores[index] for index in range(len(pieces))]


def _lines(words: Sequence[str], ends_line: Sequence[bool]) -> Iterator[str]:
    ends = [0, *(index + 1 for index, last in enumerate(ends_line) if last)]
    return (" ".join(words[start:end]) for start, end in pairwise(ends))


def _export(teacher: Teacher, path: Path) -> None:
    example = teacher.encode(["例子", "长一些的例子"])
    with replacing(path) as partial, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracer's, about shapes that stay dynamic
        torch.onnx.export(
            teacher, (example,), partial, input_names=["ids"], output_names=["scores"],
            dynamic_axes={"ids": [0, 1], "scores": [0, 1]}, dynamo=False,
        )  # fmt: skip
        quantize_dynamic(partial, partial, per_channel=True, op_types_to_quantize=["MatMul"])
