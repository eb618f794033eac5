"""Homes with something in them."""

from nightcap.memory.records import conflicts


def proposed(home, content, kind="new_core", note=None, **rest):
    """One pending operation, resting on one new entry."""
    entry = home.add(note or content)
    return home.propose([{"kind": kind, "content": content, "source_ids": [entry.id], **rest}]).operations[0]


def make_terminal(home, operation):
    home.workspace.ledger.update("drafts", operation.draft_id, attempt=3, terminal=True)
    return operation


def in_conflict(home, older, newer):
    conflicts.flag(home.workspace.ledger, home.remember(older).id, home.remember(newer).id, 0.6)


def contents(records):
    return sorted(record.content for record in records)
