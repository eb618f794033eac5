"""Knowing a memory in a file by digests alone, so that it can be found there even after its words are purged."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

from ..records import Core
from ..store.ledger import AMONG, Ledger
from . import markdown
from .formats import Document
from .markdown import Piece

# A shorter line, such as a code fence, may well be the user's own wherever else it turns up.
_DISTINCTIVE = 12


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


def key(piece: Piece) -> str:
    """Wrapping and the kind of bullet make no difference."""
    return f"{digest(piece.text.split())}:{digest(piece.paths)}"


@dataclass(frozen=True)
class Mark:
    """That a file states a core."""

    core_id: str
    version: int
    key: str
    spans: Sequence[Sequence[int | str]]
    """The length and digest of each line."""

    @classmethod
    def of(cls, core: Core, piece: Piece) -> "Mark":
        lines = [line.strip().rstrip(".") for line in piece.text.split("\n")]
        telling = [line for line in lines if len(line) >= _DISTINCTIVE] or [max(lines, key=len)]
        return cls(core.id, core.version, key(piece), [[len(line), digest(line)] for line in telling if line])

    def has_words_of(self, piece: Piece) -> bool:
        return key(piece).partition(":")[0] == self.key.partition(":")[0]


def forgotten(ledger: Ledger, marks: Sequence[Mark]) -> list[Mark]:
    """Those whose core is flagged or gone, or has lost that wording to a purge or an undo."""
    rows = ledger.all(
        f"WITH living AS (SELECT id, version FROM cores WHERE id {AMONG} AND flagged IS NULL) SELECT * FROM living "
        "UNION ALL SELECT core_id, wordings.version FROM living JOIN wordings ON core_id = id",
        [mark.core_id for mark in marks],
    )
    on_record = set(map(tuple, rows))
    return [mark for mark in marks if (mark.core_id, mark.version) not in on_record]


def _cut(line: str, length: int, wanted: object) -> str:
    for start in range(len(line) - length + 1):
        end = start + length
        within_a_word = line[start - 1 : start].isalnum() or (line[end : end + 1].isalnum() and line[end - 1].isalnum())
        if not within_a_word and digest(line[start:end]) == wanted:
            rest = line[:start] + line[end:].lstrip(".,; ")
            return _cut(rest, length, wanted) if rest.strip("-*+# \t\r\n") else ""
    return line


def erase(document: Document, gone: Mark, kept: set[str]) -> tuple[Document, bool]:
    """The document without what Nightcap wrote for a core, and whether all of that was found.

    Words that the user put around it stay. `kept` holds the keys of the items that state other cores.
    """
    pieces, whole, found = [], False, set()
    for piece in document.pieces:
        if piece.text and key(piece) in kept:
            pieces.append(piece)
        elif piece.text and gone.has_words_of(piece):
            whole = True
        else:
            lines = markdown.lines(piece.raw)
            for length, wanted in gone.spans:
                cut = [_cut(line, int(length), wanted) for line in lines]
                found |= {wanted} if cut != lines else set()
                lines = cut
            raw = "".join(lines)
            rest = markdown.pieces(raw, inline_paths=not document.paths)
            pieces += [piece] if raw == piece.raw else [replace(p, paths=p.paths or document.paths) for p in rest]
    return replace(document, pieces=tuple(pieces)), whole or len(found) == len({w for _, w in gone.spans}) > 0
