"""What any project's notes and anyone's prompts have in common, and so tells nothing about this memory.

scripts/fit_commonplace.py measures it for an embedder.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file

from .vectors import Vectors

# From the likeness at which a prompt begins to look like a general one, to that at which it plainly is.
_GENERAL_FROM, _GENERAL_AT = 0.3, 0.55


@dataclass(frozen=True)
class Commonplace:
    centre: Vectors
    directions: Vectors
    """The columns along which notes vary most, each scaled by how much of it to take off."""
    prompts: Vectors
    """Ones that need no knowledge of a project."""

    def taken_from(self, vectors: Vectors) -> Vectors:
        """Unit vectors that are alike only in what is particular to them."""
        centred = vectors - self.centre
        rest = centred - centred @ self.directions @ self.directions.T
        return np.asarray(rest / np.linalg.norm(rest, axis=1, keepdims=True), np.float32)

    def generality(self, asked: Vectors) -> Vectors:
        """From 0 to 1 for each text. A word that a general prompt shares with a core is likely to be chance."""
        nearest = (asked @ self.prompts.T).max(axis=1)
        return np.asarray(np.interp(nearest, (_GENERAL_FROM, _GENERAL_AT), (0, 1)), np.float32)


def file_for(embedder_name: str) -> Path:
    return Path(__file__).with_name(f"{embedder_name}.safetensors")


@cache
def of(embedder_name: str) -> Commonplace | None:
    file = file_for(embedder_name)
    if not file.exists():
        return None
    return Commonplace(**{name: array.astype(np.float32) for name, array in load_file(file).items()})
