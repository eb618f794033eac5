"""The ledger's texts that are no memory themselves: briefs, critiques, reasons and attached data."""

import json
import re
from collections.abc import Collection, Iterable, Iterator

from ..records import briefs
from ..records.entries import OPEN
from ..store import ids, tables
from ..store.admission import texts_in
from ..store.ledger import AMONG, Ledger
from .traces import Strength, Traces

# What is blanked in a row that has a link to the forgotten record. In any other row only a copy is.
# Nightcap's own sentences are searched less strictly than those that people write, as they share common words.
_ALONG_A_LINK = {
    "briefs": dict.fromkeys(("summary", "promote_hints", "noise_hints", "completed_intents"), Strength.WORD),
    "drafts": {"summary": Strength.WORD, "extra": Strength.RUN},
    "operations": {"critique": Strength.WORD, "topic": Strength.CODE}
    | dict.fromkeys(("rationale", "warnings", "dropped", "note", "before_edit", "extra", "restated"), Strength.RUN),
    "entries": {"reason": Strength.RUN, "extra": Strength.COPY, "source": Strength.COPY, "flagged": Strength.WORD},
    "intents": {"failure": Strength.RUN, "extra": Strength.COPY, "source": Strength.COPY, "flagged": Strength.WORD},
    "cores": {"flagged": Strength.WORD, "topic": Strength.COPY},
    "decisions": {"reason": Strength.RUN},
    "sleeps": {"error": Strength.RUN},
    "tombstones": {"reason": Strength.WORD},
}
_OWNER = {"decisions": "entry_id"}
# Dealt with by their links, or free of users' words.
_LINKED = ("evidence", "sources", "targets", "wordings", "calls", "quotes", "conflicts", "graph_nodes", "graph_edges")
_NO_LONGER_OPEN = f"status != 'approved' AND NOT {OPEN}"


def ids_among(ledger: Ledger, texts: Iterable[str]) -> list[str]:
    """The ids of records that the texts mention. They look like keys, but to blank one would cut a link."""
    mentioned = set(re.findall(r"\b[0-9a-f]{8}(?:[0-9a-f]{8})?\b", " ".join(texts)))
    return [each for each in mentioned if ids.starting(ledger, each, *ids.TABLES)]


def _redact_column(
    ledger: Ledger, traces: Traces, table: str, column: str, near: Collection[str], where: str = "1"
) -> Iterator[str]:
    strict = _ALONG_A_LINK[table].get(column, Strength.COPY)
    owner = _OWNER.get(table, "id")
    query = f"SELECT rowid, {owner}, {column} FROM {table} WHERE {column} NOT IN ('', '{{}}', '[]') AND {where}"
    for number, owner_id, text in ledger.all(query):
        redacted = traces.redact(text, strict if owner_id in near else Strength.COPY)
        if redacted != text:
            ledger.run(f"UPDATE {table} SET {column} = ? WHERE rowid = ?", redacted, number)
            yield owner_id


def _redact_unknown(ledger: Ledger, traces: Traces, table: str) -> None:
    place = tables.quoted(table)
    for column in ledger.column("SELECT name FROM pragma_table_info(?) WHERE type = 'TEXT' AND NOT pk", table):
        name = tables.quoted(column)
        for text in ledger.column(f"SELECT DISTINCT {name} FROM {place} WHERE typeof({name}) = 'text'"):
            redacted = traces.redact(text, Strength.WHOLE)
            if redacted != text:
                ledger.run(f"UPDATE OR REPLACE {place} SET {name} = ? WHERE {name} = ?", redacted, text)


def redact(ledger: Ledger, traces: Traces, near: Collection[str]) -> set[str]:
    """`near` are the rows with a link to what is forgotten. Gives the others that held a copy."""
    changed = set(_redact_column(ledger, traces, "operations", "content", near, _NO_LONGER_OPEN))
    # These list the literals of the content, one by one, which no search for a copy would find.
    ledger.run(f"UPDATE operations SET warnings = '[]', dropped = '[]' WHERE id {AMONG}", sorted(changed))
    for table in tables.names(ledger.connection):
        if table in _ALONG_A_LINK:
            for column in _ALONG_A_LINK[table]:
                changed.update(_redact_column(ledger, traces, table, column, near))
        elif table not in (*_LINKED, *tables.ABOUT_FILES):
            _redact_unknown(ledger, traces, table)
    return changed - set(near)


def written_by_people(ledger: Ledger) -> Iterator[tuple[str, str, str]]:
    """The id, kind and words of each such text that came from outside."""
    for brief in briefs.select(ledger, "1"):
        said = [brief.summary, *brief.promote_hints, *brief.noise_hints, *brief.completed_intents]
        yield brief.id, "brief", "\n".join(said)
    for operation_id, content, critique in ledger.all(
        f"SELECT id, content, critique FROM operations WHERE critique IS NOT NULL OR {_NO_LONGER_OPEN}"
    ):
        yield operation_id, "operation", f"{content}\n{critique or ''}".strip()
    for draft_id, summary in ledger.all("SELECT id, summary FROM drafts WHERE summary != ''"):
        yield draft_id, "draft", summary
    for kind, table in (("entry", "entries"), ("intent", "intents")):
        for record_id, extra in ledger.all(f"SELECT id, extra FROM {table} WHERE flagged IS NULL AND extra != '{{}}'"):
            yield record_id, kind, "\n".join(texts_in(json.loads(extra)))
