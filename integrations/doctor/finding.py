"""The result of one check."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Finding:
    check: str
    status: Literal["ok", "warning", "problem"]
    """With a warning Nightcap still works; with a problem, some of it does not."""
    detail: str
    mend: str | None = None
