"""Shorthand for tests that write notes and sleep on them."""

from datetime import UTC, datetime


def on(day, hour=9):
    return datetime(2026, 4, day, hour, tzinfo=UTC)


def pending(home):
    return [case.operation for case in home.show()]


def queued(home):
    return [(operation.kind, operation.content) for operation in pending(home)]


def slept(home, *notes, model=None):
    """Add the notes, sleep, and give all that is pending."""
    for note in notes:
        home.add(note)
    home.sleep(model)
    return pending(home)


def contents(records):
    return [record.content for record in records]
