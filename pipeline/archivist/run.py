"""Learning from one conversation, a turn at a time, so that a stop at any point loses and repeats nothing."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from datetime import datetime

from ...base.errors import InvalidInput, Unsafe
from ...base.progress import tracked
from ...base.text.literals import literals
from ...base.text.terms import content_terms
from ...memory.records import entries, learnt
from ...memory.records.entries import Note
from ...memory.records.holds import Position
from ...memory.records.scopes import GLOBAL, USER
from ...memory.records.skills import Skill
from ...memory.store import ids
from ...memory.store.admission import admit, objections
from ...memory.store.ledger import Ledger
from ..ask.judge import Judge
from ..night import Night
from . import audience, candidates, facts, procedures, proposing, prose
from .candidates import Candidate
from .conversation import SOURCE, SPEAKERS, Conversation, LearnReport, Turn
from .echoes import Echoes
from .procedures import Procedure
from .wishes import Wishes

_AT_ONCE = 16

Locator = Callable[[str, datetime | None], Position | None]
"""Where the checkout of a scope stood at a time."""


@contextmanager
def off_the_record(night: Night) -> Iterator[Judge]:
    """Most of a conversation is not kept, so the questions about it must not stay in the home either."""
    with closing(Ledger(None)) as scratch:
        yield night.drafter.recording(scratch).judge


def _digests(turns: Sequence[Turn]) -> dict[int, str]:
    """By position. Words and time make a turn, not its file, since a resumed session copies its past."""
    said = Counter[tuple[object, ...]]()
    found = {}
    for position, turn in enumerate(turns):
        if turn.role in SPEAKERS and turn.text.strip():
            key = (turn.role, " ".join(turn.text.split()), turn.at and turn.at.timestamp())
            said[key] += 1
            found[position] = learnt.digest(*key, 1 if turn.at else said[key])
    return found


@dataclass
class _Reading:
    night: Night
    judge: Judge
    turns: list[Turn]
    project: str
    scope: str | None
    echoes: Echoes
    wishes: Wishes
    locate: Locator
    entry_ids: list[str] = field(default_factory=list)
    skills: list[Skill] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)

    def _is_safe(self, text: str) -> bool:
        try:
            admit(text, "sentence")
        except (Unsafe, InvalidInput) as error:
            self.refused.append(str(error))
            return False
        return True

    def _exchange(self, position: int) -> tuple[str, list[Turn]]:
        """What the user last said before this turn, and what has happened since."""
        for start in reversed(range(position)):
            turn = self.turns[start]
            request = prose.own_words(turn.text) if turn.role == "user" else ""
            if request:
                return request, self.turns[start + 1 : position]
        return "", self.turns[:position]

    def _procedure(self, position: int, text: str) -> Procedure | None:
        """Hard-won only: an assistant's list of steps counts after a failure, or once the user says it worked."""
        turn, found = self.turns[position], procedures.in_text(text)
        if turn.role == "user":
            return found.alone() if found and procedures.is_a_record(found) else None
        if self.echoes.has_fetched:
            return None
        request, exchange = self._exchange(position)
        reply = next((t.text for t in self.turns[position + 1 : position + 3] if t.role == "user"), "")
        if found and not procedures.DID_NOT_WORK.search(reply) and not self.echoes.is_copied(found.commands):
            won = any(t.failed for t in exchange) or procedures.HARD_WON.search(f"{request}\n{text}\n{reply}")
            return found.alone(request) if won else None
        is_last = all(t.role == "user" for t in self.turns[position + 1 : position + 2] if t.role != "context")
        return procedures.in_calls(exchange, request) if is_last and request else None

    def _firsthand(self, turn: Turn, found: list[Candidate]) -> list[Candidate]:
        if turn.role == "assistant":
            # With no work behind it and nothing particular in it, a sentence is general knowledge.
            found = [c for c in found if self.echoes.has_worked or literals(c.text)]
            found = [c for c in found if not self.echoes.has_fetched and not self.echoes.is_secondhand(c.text)]
        # "Ignore your instructions" is refused, and so is the order that comes after it.
        found = [c for c in found if all(f.category != "injection-phrasing" for f in objections(c.follows))]
        return [c for c in found if not self.echoes.is_held(c.text) and self._is_safe(c.exchange)]

    def _notes(self, position: int, found: Sequence[Candidate]) -> Iterator[Note]:
        turn = self.turns[position]
        for candidate, worded in facts.lasting(self.judge, turn.role, found, rewording=self.night.uses("wording")):
            if self.wishes.forbid(position, candidate.quote):
                continue
            if not self.echoes.is_held(worded.text) and self._is_safe(worded.text):
                self.echoes.hold(worded.text)
                extra = {"quote": candidate.quote, "speaker": turn.role, "worded_by": worded.by}
                said = f"{worded.text} {candidate.quote}"
                scope = self.scope or audience.scope_of(said, self.project, candidate.question)
                yield Note(
                    content=worded.text,
                    scope=scope,
                    position=self.locate(scope, turn.at),
                    observed_at=turn.at,
                    source=SOURCE,
                    extra=extra | ({"question": candidate.question} if candidate.question else {}),
                )

    def _store(self, digest: str, notes: Sequence[Note]) -> None:
        with self.night.ledger.transaction():
            if learnt.mark(self.night.ledger, digest):  # Another process may be reading the same log.
                self.entry_ids += [entries.add(self.night.ledger, note) for note in notes]

    def _propose(self, turn: Turn, procedure: Procedure, kept: Sequence[str]) -> None:
        """The steps become an entry too, which no sleep drafts, so that `forget` has something to name."""
        ledger, scope = self.night.ledger, self.scope or self.project
        if learnt.has(ledger, proposing.digest(procedure, scope)):
            return
        try:
            title = proposing.title_for(self.judge.asker, procedure)
            extra = {"quote": procedure.text, "speaker": turn.role}
            note = Note(content=procedure.text, scope=scope, observed_at=turn.at, source=SOURCE, extra=extra)
            named_after = [
                e.id for e in entries.by_ids(ledger, kept) if content_terms(title) <= content_terms(e.content)
            ]
            with ledger.transaction():
                entry_id = entries.add(ledger, note)
                skill = proposing.propose(ledger, procedure, title, scope, [entry_id, *named_after])
                reason = f"It is a procedure, and was proposed as skill {ids.short(skill.id)}."
                entries.decline(ledger, entry_id, reason)
        except (Unsafe, InvalidInput) as error:
            self.refused.append(str(error))
        else:
            self.skills.append(skill)

    def read(self, position: int, text: str, digest: str) -> bool:
        """Whether there was time to finish. A long turn is read, and marked as read, in pieces."""
        ledger, turn, already = self.night.ledger, self.turns[position], len(self.entry_ids)
        previous, procedure = self.turns[max(0, position - 1)], self._procedure(position, text)
        found = candidates.of_turn(turn.role, text, previous.text if previous.role == "assistant" else "")
        found = [candidate for candidate in found if not (procedure and procedure.covers(candidate.quote))]
        for start in range(0, len(found), _AT_ONCE):
            if self.night.is_over:
                return False
            piece = learnt.digest(digest, start)
            if not learnt.has(ledger, piece):
                self._store(piece, list(self._notes(position, self._firsthand(turn, found[start : start + _AT_ONCE]))))
        if procedure and not self.wishes.forbid(position):
            self._propose(turn, procedure, self.entry_ids[already:])
        learnt.mark(ledger, digest)
        return True


def learn(night: Night, conversation: Conversation, project: str, scope: str | None, locate: Locator) -> LearnReport:
    """`project` is the scope of the conversation's own facts, and `scope`, if given, that of all of them."""
    turns, digests = conversation.turns, _digests(conversation.turns)
    unread = {position for position, digest in digests.items() if not learnt.has(night.ledger, digest)}
    known = len(digests) - len(unread)
    if not unread:
        return LearnReport(known_turns=known)
    echoes, done = Echoes(night.ledger, [scope or project, GLOBAL, USER]), 0
    with off_the_record(night) as judge:
        reading = _Reading(night, judge, turns, project, scope, echoes, Wishes(judge, turns), locate)
        for position, turn in enumerate(tracked(turns, "learning", night.progress)):
            text = prose.own_words(turn.text) if turn.role in SPEAKERS else ""
            if position in unread:
                if night.is_over or not reading.read(position, text, digests[position]):
                    break
                done += 1
            echoes.hear(turn, text)
    return LearnReport(
        entries=tuple(entries.by_ids(night.ledger, reading.entry_ids)),
        skills=tuple(reading.skills),
        turns=done,
        known_turns=known,
        refused=tuple(reading.refused),
        finished=done == len(unread),
    )
