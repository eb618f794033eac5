"""The checks that every text passes before it enters the ledger."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from ...base.errors import InvalidInput, Unsafe
from ..scanner import Finding, findings

MAX_CHARACTERS = 100_000

Allowed = Collection[tuple[str, str]]
"""The keys of findings that a text may hold."""

_vouchers: ContextVar[tuple[Callable[[str], bool], ...]] = ContextVar("vouchers", default=())


@contextmanager
def vouching(is_cleared: Callable[[str], bool]) -> Iterator[None]:
    """In this block and thread, a text that has been cleared already is not scanned again."""
    token = _vouchers.set((*_vouchers.get(), is_cleared))
    try:
        yield
    finally:
        _vouchers.reset(token)


def objections(text: str, allowed: Allowed = ()) -> list[Finding]:
    if not text or any(is_cleared(text.strip()) for is_cleared in _vouchers.get()):
        return []
    return [finding for finding in findings(text) if finding.key not in allowed]


def admit(text: str, what: str, allowed: Allowed = ()) -> str:
    """The text as it will be stored. `what` names it in a refusal."""
    if len(text) > MAX_CHARACTERS:
        raise InvalidInput(f"The {what} has {len(text):,} characters; the limit is {MAX_CHARACTERS:,}.")
    if not text.strip():
        raise InvalidInput(f"The {what} is empty.")
    try:
        text.encode()
    except UnicodeEncodeError as error:
        raise InvalidInput(f"The {what} is not valid Unicode at character {error.start + 1}.") from error
    if "\0" in text:
        raise InvalidInput(f"The {what} holds a NUL at character {text.index(chr(0)) + 1}.")
    found = objections(text, allowed)
    if found:
        first_of_each = {finding.category: finding for finding in reversed(found)}
        named = "; ".join(each.described(text) for each in sorted(first_of_each.values(), key=lambda f: f.start))
        raise Unsafe(f"The scanner refused the {what}: {named}.")
    return text.strip()


def admit_optional(text: str | None, what: str, allowed: Allowed = ()) -> str | None:
    return admit(text, what, allowed) if text and text.strip() else None


def texts_in(data: object) -> Iterator[str]:
    """Every string in JSON-like data. A key goes with its text, since "password" is what gives one away."""
    waiting = [data]
    while waiting:
        item = waiting.pop()
        if isinstance(item, str):
            yield item
        elif isinstance(item, dict):
            for key, value in item.items():
                waiting += [f"{key}: {value}"] if isinstance(value, str) else [key, value]
        elif isinstance(item, list | tuple):
            waiting += item


def admit_data(data: object, what: str, allowed: Allowed = ()) -> None:
    """For what is stored as given: an id, a source's name, or `extra`."""
    for text in texts_in(data):
        admit_optional(text, what, allowed)
