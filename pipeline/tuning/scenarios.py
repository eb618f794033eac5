"""Playing the bundled scenarios, each in a scratch ledger, with every operation approved unread."""

import re
import time
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import closing, contextmanager
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime, timedelta
from typing import Any

from ...memory.records import Proposal, Source, cores, drafts, entries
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


@dataclass
class Tally:
    grades: list[tuple[str, str]] = field(default_factory=list)
    counts: Counter[str] = field(default_factory=Counter)


@contextmanager
def scratch(night: Night) -> Iterator[Night]:
    """The same models and settings on an empty ledger in memory."""
    with closing(Ledger(None)) as ledger:
        panel = night.panel and replace(night.panel, asker=replace(night.panel.asker, ledger=ledger, spent=Counter()))
        settings = replace(night.settings, require_brief=False)
        yield Night(ledger, Index(ledger, night.index.embedder), settings, panel)


def _account(tally: Tally, night: Night, started: float) -> None:
    tally.counts.update(night.panel.asker.spent if night.panel else {})
    tally.counts["milliseconds"] += round(1000 * (time.monotonic() - started))


def play_project(night: Night, project: Mapping[str, Any], tally: Tally) -> None:
    notes, started = {}, time.monotonic()
    with scratch(night) as trial:
        for day, written in enumerate(project["nights"]):
            for minute, note in enumerate(written):
                observed = _FIRST_DAY + timedelta(days=day, minutes=minute)
                entry = Note(content=note["content"], topic=note["topic"], scope=GLOBAL, observed_at=observed)
                notes[entries.add(trial.ledger, entry)] = note
            for operation in (op for draft in sleep(trial).drafts for op in draft.operations):
                verdicts.approve(trial.ledger, operation.id)
                if operation.kind in ("new_core", "supersede"):
                    tally.counts[f"worded_by_{operation.worded_by.replace(' ', '_')}"] += 1
        _account(tally, trial, started)
        tally.grades += scoring.grade(notes, cores.select(trial.ledger, "1"))
        tally.counts.update(notes=len(notes), questions=len(project["questions"]))
        for question in project["questions"]:
            hits = hybrid.search(
                trial.ledger, trial.index, question["query"], scopes=[GLOBAL], tiers=["long"], history=False, limit=1
            )
            tally.counts["answered_first"] += any(
                scoring.mentions(hit.record.content, question["answer"]) for hit in hits
            )


def play_critique(night: Night, case: Mapping[str, Any], tally: Tally) -> None:
    started, denied = time.monotonic(), case["denied"]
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
        _account(tally, trial, started)
