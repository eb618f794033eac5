"""By day: entries, intents and briefs."""

from collections.abc import Sequence
from datetime import datetime

from ..base.errors import InvalidInput
from ..memory.records import Brief, Entry, Intent, briefs, entries, intents
from ..memory.records.entries import Note
from .workspace import Workspace


def _listed(texts: Sequence[str]) -> Sequence[str]:
    return [texts] if isinstance(texts, str) else texts


class Noting(Workspace):
    def add(
        self,
        content: str,
        *,
        topic: str | None = None,
        verbatim: bool = False,
        scope: str | None = None,
        paths: str | None = None,
        observed_at: datetime | None = None,
    ) -> Entry:
        """Write a short-term entry. The scope is user, global or project; by default the project, if any."""
        note = Note(
            content=content,
            topic=topic,
            verbatim=verbatim,
            scope=self._scope(scope),
            paths=paths,
            observed_at=observed_at,
        )
        return entries.get(self._ledger, entries.add(self._ledger, note))

    def preserve(self, entry_id: str) -> Entry:
        """Have the next sleep draft this entry word for word."""
        return entries.set_verbatim(self._ledger, self._id(entry_id, "entry"), True)

    def release(self, entry_id: str) -> Entry:
        """Take the verbatim mark off."""
        return entries.set_verbatim(self._ledger, self._id(entry_id, "entry"), False)

    def intend(
        self,
        content: str,
        *,
        topic: str | None = None,
        at: datetime | None = None,
        when: str | None = None,
        expires_at: datetime | None = None,
        scope: str | None = None,
    ) -> Intent:
        """Write an intent, due `at` a time, `when` an event happens, or else always."""
        if at and when:
            raise InvalidInput("An intent has one trigger: a time or an event, not both.")
        return intents.add(
            self._ledger,
            content,
            scope=self._scope(scope),
            topic=topic,
            trigger_type="time" if at else "always" if when is None else "event",
            trigger_value=at.isoformat() if at else when,
            expires_at=expires_at,
        )

    def complete(self, intent_id: str) -> Intent:
        """Mark an intent as done. The next sleep makes it a long-term record."""
        return intents.complete(self._ledger, self._id(intent_id, "intent"))

    def brief(
        self,
        summary: str,
        *,
        promote: Sequence[str] = (),
        noise: Sequence[str] = (),
        completed: Sequence[str] = (),
        scope: str | None = None,
    ) -> Brief:
        """Tell the next sleep what mattered. Hints match entries by meaning; `completed` names intents."""
        return briefs.add(
            self._ledger,
            summary,
            scope=self._scope(scope),
            promote_hints=_listed(promote),
            noise_hints=_listed(noise),
            completed_intents=_listed(completed),
        )
