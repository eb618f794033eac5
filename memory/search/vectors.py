"""The embedder that memory is handed."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float32]


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """Vectors are comparable only under one name."""

    @property
    def knows_meaning(self) -> bool:
        """False when similarity only counts shared words."""

    def embed(self, texts: Sequence[str]) -> Vectors:
        """One unit vector a text."""
