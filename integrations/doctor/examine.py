"""Every check in turn. Unlike the other commands, it goes on when the home will not open."""

from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from ...api import loading
from ...api.sleeping import ON_DRAFT_FAILURE
from ...base.errors import Busy, InvalidInput, NightcapError
from ...base.settings import FILE_NAME, Settings, load_settings
from ...memory.records import sleeps
from ...memory.store.ledger import Damaged, Ledger
from ..scheduling import lateness
from . import clients, machine, store
from .finding import Finding


def _nights(ledger: Ledger, home: Path, settings: Settings) -> Iterator[Finding]:
    last = sleeps.latest(ledger)
    if last and last.status == "failed":
        yield Finding("sleep", "warning", f"The last one failed. {last.error}", "Run `nightcap sleep` again.")
    due = lateness.overdue(ledger, home)
    if due:
        mend = "Unless the machine was off, run `nightcap schedule status`; `nightcap sleep` makes up for it."
        yield Finding("schedule", "warning", f"The sleep due at {due:%Y-%m-%d %H:%M} has not run.", mend)
    failure = ledger.meta(ON_DRAFT_FAILURE)
    if settings.on_draft and failure:
        yield Finding("on_draft", "warning", failure, "Run the command by hand to see why, and correct the setting.")


def _mend_for(error: NightcapError) -> str:
    said = str(error)
    if isinstance(error, Busy):
        return "Wait for the other process, and run the doctor again."
    if "upgrade Nightcap" in said:
        return "Upgrade Nightcap."
    if "SQLite 3" in said:
        return "Install Nightcap under a Python with a newer SQLite."
    if isinstance(error, Damaged) or "no such" in said:
        return store.RESTORE
    return "See that the home is a folder which you may write to, on a disk with room."


def _ledger(home: Path, settings: Settings, mend: bool) -> Iterator[Finding]:
    try:
        with closing(Ledger(home)) as ledger:
            sound, embedder = store.integrity(ledger), loading.embedder(settings)
            if ledger.unwritable:
                detail = f"It can be read, but not written to: {ledger.unwritable}."
                yield from (Finding("home", "problem", detail, "See to that, and run the doctor again."), sound)
                return
            if mend and sound.status == "ok":
                yield from _mended(ledger, home, settings)
            yield from store.folder(home)
            yield sound
            if sound.status == "ok":
                yield store.search_table(ledger)
                yield store.vector_index(ledger, home, embedder)
                yield from _nights(ledger, home, settings)
    except NightcapError as error:
        yield Finding("ledger", "problem", str(error), _mend_for(error))


def _mended(ledger: Ledger, home: Path, settings: Settings) -> Iterator[Finding]:
    try:
        store.mend(ledger, home, loading.embedder(settings))
    except NightcapError as error:
        yield Finding("mend", "problem", str(error), "See to that first, and run `nightcap doctor --mend` again.")


def examine(home: Path, *, mend: bool = False) -> list[Finding]:
    try:
        settings, read = load_settings(home, {}), Finding("settings", "ok", "They are valid.")
    except InvalidInput as error:
        settings = Settings()
        read = Finding("settings", "problem", str(error), f"Correct {home / FILE_NAME} or the environment.")
    return [
        read,
        *_ledger(home, settings, mend),
        *machine.models(settings, home),
        machine.prompts(settings),
        *machine.scheduled(home),
        *clients.connected(home),
    ]
