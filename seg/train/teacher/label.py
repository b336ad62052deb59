"""Label unsegmented text with the teacher, in parts, so that a killed run resumes."""

from __future__ import annotations

import hashlib
import os
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import onnxruntime
import torch
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor
from tqdm import tqdm

from seg.support.files import read_lines
from seg.support.outputs import replacing, write_text
from seg.train.jobs import check_device
from seg.train.teacher.decoding import decode
from seg.train.teacher.fit import load_teacher
from seg.train.teacher.lessons import ENTITIES
from seg.train.teacher.network import Teacher, batches_by_length, piece_spans

_ENDINGS = {"pku": ".txt", "ud": ".txt", ENTITIES: ".jsonl"}
_PART_CHARACTERS = 50_000
_CPU_BATCH, _GPU_BATCH = 500, 10_000  # characters


def label_files(
    teacher_path: Path,
    texts: Sequence[Path],
    output: Path,
    *,
    encoding: str = "utf-8",
    most_parts: int | None = None,
    device: str = "cpu",
) -> dict[str, list[dict[str, Path]]]:
    """Write folders of corpora: `pku` and, if the teacher knows them, `ud` and `entities`.

    Return, for each text's name and each of its parts, the files by kind. The texts take turns,
    so a stopped run has some of each.
    """
    parts = [part for path in texts for part in _parts(path, encoding)[:most_parts]]
    parts.sort()
    maker = LabelMaker(teacher_path, device)
    for kind in maker.kinds:
        (output / kind).mkdir(parents=True, exist_ok=True)

    def label_part(part: _Part) -> dict[str, Path]:
        # The digest keeps an edited file from being taken as done.
        digest = hashlib.sha256("\n".join(part.lines).encode()).hexdigest()[:8]
        name = f"{part.source}-{part.number:05}-{digest}"
        files = {kind: output / kind / f"{name}{_ENDINGS[kind]}" for kind in maker.kinds}
        if not all(map(Path.exists, files.values())):
            for kind, labelled in maker.label(part.lines).items():
                write_text(files[kind], "".join(f"{line}\n" for line in labelled))
        return files

    written: dict[str, list[dict[str, Path]]] = {}
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        done = tqdm(pool.map(label_part, parts), "labels", len(parts), mininterval=5)
        for files, part in zip(done, parts, strict=True):
            written.setdefault(part.source, []).append(files)
    return written


class _Part(NamedTuple):
    number: int
    source: str
    lines: list[str]


def _parts(path: Path, encoding: str) -> list[_Part]:
    groups: dict[int, list[str]] = {}
    lines = read_lines(path, encoding)
    for line, end in zip(lines, accumulate(map(len, lines)), strict=True):
        groups.setdefault(end // _PART_CHARACTERS, []).append(line)
    filled = (group for group in groups.values() if "".join(group).strip())
    return [_Part(number, path.name.split(".")[0], group) for number, group in enumerate(filled)]


class LabelMaker:
    def __init__(self, teacher_path: Path, device: str) -> None:
        check_device(device)
        self._teacher = teacher = load_teacher(teacher_path)
        self.kinds = [kind for kind in _ENDINGS if kind in teacher.heads]
        if device == "cpu":
            self._run, self._batch = _as_onnx(teacher, teacher_path), _CPU_BATCH
        else:
            self._run, self._batch = torch.no_grad()(teacher.to(device).scores), _GPU_BATCH

    def label(self, lines: Sequence[str]) -> dict[str, list[str]]:
        texts = ["".join(line.split()) for line in lines]
        pieces = [text[start:end] for text in texts for start, end in piece_spans(text)]
        scores = {}
        for batch in batches_by_length(pieces, self._batch):
            inputs = self._teacher.encode([pieces[index] for index in batch])
            for index, row in zip(batch, self._run(*inputs).cpu(), strict=True):
                scores[index] = row[: len(pieces[index])]
        return decode(self._teacher, lines, torch.cat([scores[n] for n in range(len(pieces))]))


def _as_onnx(teacher: Teacher, path: Path) -> Callable[[Tensor, Tensor], Tensor]:
    """In int8 it is twice as fast on a CPU as torch."""
    exported = path.with_name(f"{path.stem}.onnx")
    if not exported.exists() or exported.stat().st_mtime < path.stat().st_mtime:
        _export(teacher, exported)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(exported, options)
    return lambda ids, features: torch.from_numpy(
        session.run(None, {"ids": ids.numpy(), "features": features.numpy()})[0]
    )


def _export(teacher: Teacher, path: Path) -> None:
    example = teacher.encode(["例子", "长一些的例子"])
    with replacing(path) as partial, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the tracer's, about shapes that stay dynamic
        torch.onnx.export(
            teacher, example, partial, input_names=["ids", "features"], output_names=["scores"],
            dynamic_axes=dict.fromkeys(["ids", "features", "scores"], [0, 1]), dynamo=False,
        )  # fmt: skip
        quantize_dynamic(partial, partial, per_channel=True, op_types_to_quantize=["MatMul"])
