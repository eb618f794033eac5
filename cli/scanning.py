"""The `scan` command."""

from ..base.errors import Refused
from ..memory.store.ids import short
from .options import Json, app, opened
from .output import as_json, count, table
from .overriding import current_consent


@app.command()
def scan(json: Json = False) -> None:
    """Recheck everything stored with the scanner. Exit 1 if it finds something."""
    with opened() as home:
        found = home.scan()
        consent = current_consent()
        if found and consent and consent.ask():
            found = home.scan()
    if json:
        as_json(found)
    else:
        rows = [(short(f.id), f.kind, f.field, f.category, f.position, f.rule) for f in found]
        table(("id", "kind", "field", "category", "position", "found"), rows, "The scanner found nothing.")
    if found:
        records = count(len({finding.id for finding in found}), "record")
        raise Refused(f"The scanner objects to {records}; `forget` erases one, and `scan --override` allows one.")
