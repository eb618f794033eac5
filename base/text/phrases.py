"""Texts made fit for a message, a query or the ledger."""

from collections.abc import Sequence


def first_few(names: Sequence[object], most: int = 10) -> str:
    listed = ", ".join(map(str, names[:most]))
    return f"{listed} and more" if len(names) > most else listed


def encodable(text: str) -> str:
    """Half a surrogate pair, as a command line or a file's name may hold, becomes a question mark."""
    return text.encode(errors="replace").decode()
