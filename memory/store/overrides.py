"""False alarms that a person let through. A waiver belongs to one record, and to what is drafted from it."""

from collections.abc import Collection, Sequence

from ..scanner import findings
from . import stored
from .admission import Allowed
from .ledger import AMONG, Ledger


def waived(ledger: Ledger) -> set[tuple[str, str]]:
    """Pairs of a record's id and a rule."""
    return {(record_id, rule) for record_id, rule in ledger.all("SELECT record_id, rule FROM overrides")}


def grant(ledger: Ledger, allowed_texts: Collection[str]) -> None:
    """Waive the findings in these very texts, for the records that hold them now."""
    rules = {text: {finding.rule for finding in findings(text)} for text in allowed_texts}
    holders = [held for held in stored.texts(ledger) if held.text.strip() in rules]
    with ledger.transaction():
        for held in holders:
            for rule in rules[held.text.strip()]:
                ledger.insert("overrides", "INSERT OR IGNORE", record_id=held.record_id, rule=rule)


def repeatable(ledger: Ledger, record_ids: Sequence[str]) -> Allowed:
    """The findings that were waived in these records, which a text that rests on them may repeat."""
    pairs = {
        tuple(row) for row in ledger.all(f"SELECT record_id, rule FROM overrides WHERE record_id {AMONG}", record_ids)
    }
    return {
        finding.key
        for held in (stored.texts(ledger, [record_id for record_id, _ in pairs]) if pairs else ())
        for finding in findings(held.text)
        if (held.record_id, finding.rule) in pairs
    }


def inherit(ledger: Ledger, heir_id: str, record_ids: Sequence[str]) -> None:
    ledger.run(
        f"INSERT OR IGNORE INTO overrides SELECT ?, rule FROM overrides WHERE record_id {AMONG}", heir_id, record_ids
    )
