"""Knowing a memory in a file by digests alone, so that it can be found there even after its words are purged."""

import hashlib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from ..records import Core
from ..store.ledger import AMONG, Ledger
from . import markdown
from .formats import Document
from .markdown import Piece

# A shorter line, such as a code fence, may well be the user's own wherever else it turns up.
_DISTINCTIVE = 12


def digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:20]


def words_digest(text: str) -> str:
    return digest(text.split())


def key(piece: Piece) -> str:
    """Wrapping and the kind of bullet make no difference."""
    name = f"{words_digest(piece.text)}:{digest(piece.paths)}"
    return f"{name}:{piece.repeat}" if piece.repeat else name


@dataclass(frozen=True)
class Mark:
    """That a file states a core."""

    core_id: str
    version: int
    key: str
    spans: Sequence[Sequence[int | str]]
    """The length and digest of each line."""
    away: bool = False
    """Git took the item out of the file, as a change of branch does."""
    own: bool = False
    """It is an adopted rule, which was in the file before it was in memory."""
    earlier: Sequence[str] = field(default_factory=list)
    """The cores that its lines stated before, oldest first."""

    @classmethod
    def of(cls, core: Core, piece: Piece, *, own: bool = False) -> "Mark":
        lines = [line.strip().rstrip(".") for line in piece.text.split("\n")]
        telling = [line for line in lines if len(line) >= _DISTINCTIVE] or [max(lines, key=len)]
        spans: list[list[int | str]] = [[len(line), digest(line)] for line in telling if line]
        return cls(core.id, core.version, key(piece), spans, own=own)

    @property
    def words(self) -> str:
        return self.key.partition(":")[0]

    def has_words_of(self, piece: Piece) -> bool:
        return words_digest(piece.text) == self.words


def forgotten(ledger: Ledger, marks: Sequence[Mark]) -> list[Mark]:
    """Those whose core is flagged or gone, or has lost that wording to a purge or an undo."""
    rows = ledger.all(
        f"WITH living AS (SELECT id, version FROM cores WHERE id {AMONG} AND flagged IS NULL) SELECT * FROM living "
        "UNION ALL SELECT core_id, wordings.version FROM living JOIN wordings ON core_id = id",
        [mark.core_id for mark in marks],
    )
    on_record = set(map(tuple, rows))
    return [mark for mark in marks if (mark.core_id, mark.version) not in on_record]


def moved(ledger: Ledger, marks: Sequence[Mark], scope: str) -> list[Mark]:
    """A core may have gone to another scope because it is private."""
    query = f"SELECT id FROM cores WHERE id {AMONG} AND scope != ?"
    elsewhere = set(ledger.column(query, [mark.core_id for mark in marks], scope))
    return [mark for mark in marks if mark.core_id in elsewhere]


def successors(ledger: Ledger, core_ids: Iterable[str]) -> dict[str, str]:
    """The current core, if any, that has taken the place of each one that is superseded."""
    rows = ledger.all(
        f"WITH RECURSIVE line(first, id) AS (SELECT id, superseded_by FROM cores WHERE id {AMONG} "
        "UNION SELECT first, superseded_by FROM line JOIN cores USING (id)) "
        "SELECT first, id FROM line JOIN cores USING (id) WHERE status = 'current' AND flagged IS NULL",
        list(core_ids),
    )
    return dict(map(tuple, rows))


def on_record(ledger: Ledger, core_ids: Sequence[str]) -> set[str]:
    """Those that exist or were purged. An undo or a restore took the others."""
    query = f"SELECT id FROM cores WHERE id {AMONG} UNION SELECT id FROM tombstones WHERE id {AMONG}"
    return set(ledger.column(query, core_ids, core_ids))


def _cut(line: str, length: int, wanted: object) -> str:
    for start in range(len(line) - length + 1):
        end = start + length
        within_a_word = line[start - 1 : start].isalnum() or (line[end : end + 1].isalnum() and line[end - 1].isalnum())
        if not within_a_word and digest(line[start:end]) == wanted:
            rest = line[:start] + line[end:].lstrip(".,; ")
            return _cut(rest, length, wanted) if rest.strip("-*+# \t\r\n") else ""
    return line


def cut_out(lines: list[str], gone: Mark) -> tuple[list[str], set[int | str]]:
    """The lines without the core's, and the digests of those of its lines that were found."""
    found = set()
    for length, wanted in gone.spans:
        cut = [_cut(line, int(length), wanted) for line in lines]
        if cut != lines:
            found.add(wanted)
        lines = cut
    return lines, found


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
            lines, spans = cut_out(markdown.lines(piece.raw), gone)
            found |= spans
            raw = "".join(lines)
            rest = markdown.pieces(raw, inline_paths=not document.paths)
            pieces += [piece] if raw == piece.raw else [replace(p, paths=p.paths or document.paths) for p in rest]
    return replace(document, pieces=tuple(pieces)), whole or len(found) == len({w for _, w in gone.spans}) > 0
