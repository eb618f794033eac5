"""One page of a long list."""

from collections.abc import Callable, Iterable
from typing import Any

from ...base.plain import plain
from ...memory.records.listings import Listing
from ...memory.store.ledger import Ledger

PAGE_SIZE = 50
MOST_AT_ONCE = 500
Json = dict[str, Any]


def place(number: int, total: int, size: int = PAGE_SIZE) -> dict[str, int]:
    """A number past the end means the last page, since a list may shrink while it is being read."""
    pages = max(1, -(-total // size))
    number = min(max(1, number), pages)
    return {"page": number, "pages": pages, "total": total, "offset": (number - 1) * size}


def paged(ledger: Ledger, number: int, listing: Listing, load: Callable[[list[str]], Iterable[Any]]) -> Json:
    """`load` gives an item, with an id, for each id of the page."""
    with ledger.snapshot():
        where = place(number, listing.count(ledger))
        wanted = listing.ids(ledger, PAGE_SIZE, where["offset"])
        loaded = {item["id"]: item for item in map(plain, load(wanted))}
    return where | {"items": [loaded[record_id] for record_id in wanted]}
