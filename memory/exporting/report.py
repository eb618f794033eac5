"""How a refresh went."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from ...base.errors import InvalidInput, Refused
from .links import Link


@dataclass(kw_only=True)
class Export:
    """How one link stands."""

    link: Link
    cores: int = 0
    """How many its files state."""
    files: list[Path] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    """Hand edits that wait, and the like."""
    failures: list[str] = field(default_factory=list)
    """Files that could not be read or written."""
    leftovers: list[str] = field(default_factory=list)
    """Forgotten memories in files that Nightcap may not change."""


def reason(error: Exception) -> str:
    """As the end of a sentence."""
    why = str((error.strerror if isinstance(error, OSError) else None) or error).rstrip(".")
    return f"{why[0].lower()}{why[1:]}."


@contextmanager
def trying(export: Export, name: str = "") -> Iterator[None]:
    """A fault of the link's file of this name goes into the report."""
    try:
        yield
    except (OSError, InvalidInput, Refused) as error:
        export.failures.append(
            f"{export.link.path / name} is not kept up to date, and may hold what was since changed or forgotten: "
            + reason(error)
        )
