"""Playing the bundled scenarios, each in a scratch ledger, with every operation approved unread."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Any

from ...base.times import now
from ...memory.records import Operation, Proposal, Source, cores, drafts, entries
from ...memory.records.entries import Note
from ...memory.records.scopes import GLOBAL
from ...memory.review import acts, verdicts
from ...memory.search import hybrid
from ...memory.search.index import Index
from ...memory.store.ledger import Ledger
from ..night import Night
from ..redraft.run import redraft
from ..sleep.run import sleep
from . import scoring

_FIRST_DAY = datetime(2026, 1, 5, 9, tzinfo=UTC)
_MINUTES_APART = 20


@dataclass
class Tally:
    grades: list[tuple[str, str]] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)
    outcomes: list[tuple[float, bool]] = field(default_factory=list)
    """Each operation's confidence, and whether it was right."""


@contextmanager
def scratch(night: Night) -> Iterator[Night]:
    """The same models and settings on an empty ledger in memory."""
    with closing(Ledger(None)) as ledger:
        settings = replace(night.settings, require_brief=False)
        yield Night(ledger, Index(ledger, night.index.embedder), settings, night.drafter.recording(ledger))


def _slept(night: Night) -> list[Operation]:
    return [operation for draft in sleep(night).drafts for operation in draft.operations]


def play_project(night: Night, project: Mapping[str, Any], tally: Tally) -> None:
    notes = {}
    with scratch(night) as trial:
        for day, written in enumerate(project["nights"]):
            for number, note in enumerate(written):
                observed = _FIRST_DAY + timedelta(days=day, minutes=_MINUTES_APART * number)
                entry = Note(content=note["content"], topic=note["topic"], scope=GLOBAL, observed_at=observed)
                notes[entries.add(trial.ledger, entry)] = note
            for operation in _slept(trial):
                target = next(iter(cores.by_ids(trial.ledger, operation.target_ids)), None)
                if operation.confidence is not None:
                    tally.outcomes.append((operation.confidence, scoring.is_right(operation, notes, target)))
                verdicts.approve(trial.ledger, operation.id)
                if operation.kind in ("new_core", "supersede"):
                    tally.counts[f"worded_by_{operation.worded_by.replace(' ', '_')}"] += 1
        tally.grades += scoring.grade(notes, cores.in_scopes(trial.ledger, [GLOBAL], history=True))
        tally.counts.update(notes=len(notes), questions=len(project["questions"]))
        for question in project["questions"]:
            hits = hybrid.search(
                trial.ledger, trial.index, question["query"], scopes=[GLOBAL], tiers=["long"], history=False, limit=1
            )
            tally.counts["answered_first"] += any(
                scoring.mentions(hit.record.content, question["answer"]) for hit in hits
            )


def play_statement(night: Night, case: Mapping[str, Any], tally: Tally) -> None:
    written = now() - timedelta(days=case.get("days_ago", 0))
    with scratch(night) as trial:
        for text in case["cores"]:
            acts.remember(trial.ledger, Note(content=text, scope=GLOBAL, observed_at=written - timedelta(days=1)))
        for text in case["notes"]:
            entries.add(trial.ledger, Note(content=text, scope=GLOBAL, observed_at=written))
        for operation in _slept(trial):
            verdicts.approve(trial.ledger, operation.id)
        said = [core.content for core in cores.in_scopes(trial.ledger, [GLOBAL])]
        grade = "right" if scoring.says_what_it_should(case, said) else f"wrong_{case['kind']}"
        tally.grades.append((grade, f"{' + '.join(case['cores'] + case['notes'])} -> {' | '.join(said) or 'nothing'}"))


def play_critique(night: Night, case: Mapping[str, Any], tally: Tally) -> None:
    denied = case["denied"]
    with scratch(night) as trial:
        ledger = trial.ledger
        named = {
            core["id"]: acts.remember(ledger, Note(content=core["content"], scope=GLOBAL))[0].id
            for core in case["cores"]
        }
        sources = {
            e["id"]: Source(entries.add(ledger, Note(content=e["content"], scope=GLOBAL)), e["content"])
            for e in case["entries"]
        }
        proposal = Proposal(
            kind=denied["kind"],
            content=denied["content"],
            scope=GLOBAL,
            sources=tuple(sources[name] for name in denied["sources"]),
            target_ids=(named[denied["target"]],) if denied["target"] else (),
        )
        (operation,) = drafts.submit(ledger, [proposal], source="proposer").operations
        verdicts.deny(ledger, operation.id, re.sub(r"\w+", lambda word: named.get(word[0], word[0]), case["critique"]))
        redraft(trial)
        result, expected = (
            drafts.pending(ledger),
            [want | {"target": named.get(want["target"])} for want in case["expect"]],
        )
        shown = " | ".join(f"{op.kind}: {op.content}" for op in result) or "withdrawn"
        tally.grades.append(
            ("right" if scoring.obeys(result, expected) else "not_obeyed", f"{case['critique']} -> {shown}")
        )
