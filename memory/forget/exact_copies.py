"""Records that repeat a forgotten one word for word, though no link says so."""

from collections import defaultdict
from collections.abc import Collection

from ..records import entries
from ..store.ledger import AMONG, Ledger
from . import spelling


def of(ledger: Ledger, core_ids: Collection[str], entry_ids: Collection[str]) -> tuple[set[str], set[str]]:
    """The entries that are no core's evidence, and the superseded cores, that have these records' very words.

    The same words in another scope, or about other files, are another fact. What is already flagged is passed
    over, since a note that was taken after that is a new wish to remember.
    """
    originals = ledger.all(
        f"SELECT content, scope, paths, 1 AS is_core FROM cores WHERE flagged IS NULL AND id {AMONG} "
        f"UNION SELECT wordings.content, scope, paths, 1 FROM wordings JOIN cores ON id = core_id WHERE id {AMONG} "
        f"UNION SELECT content, scope, paths, 0 FROM entries WHERE flagged IS NULL AND content != '' AND id {AMONG} "
        f"UNION SELECT quote, scope, paths, 0 FROM evidence JOIN cores ON id = core_id WHERE NOT carried "
        f"AND id {AMONG}",
        sorted(core_ids),
        sorted(core_ids),
        sorted(entry_ids),
        sorted(core_ids),
    )
    if not originals:
        return set(), set()
    places: dict[tuple[str, str], set[str | None]] = defaultdict(set)
    of_cores = set()
    aged = set()
    for content, scope, paths, is_core in originals:
        places[scope, spelling.key(content)] |= {paths, None}
        aged |= {(entry_id, scope) for entry_id in entries.aged_with_words(ledger, content)}
        if is_core:
            of_cores.add((scope, spelling.key(content), paths))
    scopes = sorted({scope for scope, _ in places})
    found_entries, found_cores = set(), set()
    in_scopes = f"SELECT id, content, scope, paths FROM {{}} WHERE flagged IS NULL AND scope {AMONG}"
    free = ledger.all(in_scopes.format("entries") + " AND id NOT IN (SELECT entry_id FROM evidence)", scopes)
    for entry_id, content, scope, paths in free:
        if paths in places.get((scope, spelling.key(content)), ()) or (entry_id, scope) in aged:
            found_entries.add(entry_id)
    history = ledger.all(in_scopes.format("cores") + " AND status = 'superseded'", scopes)
    for core_id, content, scope, paths in history:
        if (scope, spelling.key(content), paths) in of_cores:
            found_cores.add(core_id)
    return found_entries, found_cores
