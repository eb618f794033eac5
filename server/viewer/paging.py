"""One page of a long list, cut in SQL."""

from collections.abc import Callable, Iterable
from typing import Any

from ...base.plain import plain
from ...memory.store.ledger import Ledger

PAGE_SIZE = 50
Json = dict[str, Any]


def place(number: int, total: int, size: int = PAGE_SIZE) -> dict[str, int]:
    """A number past the end means the last page, since a list may shrink while it is being read."""
    pages = max(1, -(-total // size))
    number = min(max(1, number), pages)
    return {"page": number, "pages": pages, "total": total, "offset": (number - 1) * size}


def paged(
    ledger: Ledger, number: int, rows: str, *values: object, order: str, load: Callable[[list[str]], Iterable[Any]]
) -> Json:
    """`rows` is a table and its WHERE clause. `load` gives an item, with an id, for each id of the page."""
    with ledger.snapshot():
        where = place(number, ledger.value(f"SELECT count(*) FROM {rows}", *values))
        wanted = ledger.column(
            f"SELECT id FROM {rows} ORDER BY {order} LIMIT {PAGE_SIZE} OFFSET {where['offset']}", *values
        )
        loaded = {item["id"]: item for item in map(plain, load(wanted))}
    return where | {"items": [loaded[record_id] for record_id in wanted]}
