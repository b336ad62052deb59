"""Save and load torch's state: whole or not at all, and without running code."""

from __future__ import annotations

import io
import pickle
from pathlib import Path
from typing import Any

import torch

from seg.support.errors import InputError
from seg.support.outputs import write_bytes


def save_state(state: dict[str, Any], path: Path) -> None:
    # Through memory, since torch's own writer hides the cause of a failure, such as a full disk.
    torch.save(state, buffer := io.BytesIO())
    write_bytes(path, buffer.getbuffer())


def load_state(path: Path, keys: set[str], problem: str) -> dict[str, Any]:
    with path.open("rb") as file:
        try:
            state: dict[str, Any] = torch.load(file, map_location="cpu", weights_only=True)
            if keys <= state.keys():
                return state
        except (pickle.UnpicklingError, RuntimeError, EOFError, OSError, AttributeError):
            pass
    raise InputError(f"{path}: {problem}")
