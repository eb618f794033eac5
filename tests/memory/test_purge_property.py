"""Random homes whose facts share most of their words: no byte of the forgotten one stays, and no other changes."""

import random

import pytest
from home_checks import assert_sound, files_holding

from nightcap.memory.records import CARRIED, entries
from nightcap.memory.store import tables

FRAMES = (
    "The read-only database of {} is written in C++.",
    "The read-only database of {} is written in C#.",
    "Never restart {} on 10.0.1.5 before the nightly backup runs.",
    "Always restart {} on 10.5.0.1 before the nightly backup runs.",
    "Use {}.",
    "数据库的负责人是{}。",
)
NAMES = ("zebu", "okapi", "quokka7731", "red owl", "王芳", "Tamarin", "kudu.py", "PAY-4417")
# Which cores fit a budget, and the purge's own notes, are about the home as a whole.
OF_THE_HOME = ("meta", "held", "tombstones")


class Fact:
    """Each step leaves the fact's words somewhere else in the home."""

    def __init__(self, home, text, name):
        self.home, self.ledger, self.text, self.name = home, home.workspace.ledger, text, name
        self.first = self.core = home.remember(text, topic=f"{name} matters")

    def propose(self, kind, content, note=None, **more):
        sources = [self.home.add(note).id] if note else []
        target = {} if kind == "new_core" else {"target_id": self.core.id}
        written = {"kind": kind, "content": content, "source_ids": sources, "rationale": f"See: {self.text}"}
        return self.home.propose([written | target | more]).operations[0]

    def repeat(self):
        self.home.add(self.text.upper())

    def brief(self):
        self.home.brief(f"A long day on the database. {self.text}", promote=[self.text])

    def attach(self):
        restated = f"{self.core.content} That still holds."
        operation = self.propose("attach", self.text, self.text, restated=restated)
        if self.core.id == self.first.id:
            self.home.approve(operation.id, restate=True)

    def deny(self):
        self.home.deny(self.propose("new_core", self.text, self.text).id, f"Why {self.name}?")

    def reject(self):
        self.home.reject(self.propose("new_core", self.text).id)

    def leave_pending(self):
        self.propose("reword", f"Note: {self.core.content}")

    def quote_in_extra(self):
        entries.add(self.ledger, entries.Note(content="A turn of talk.", scope="user", extra={"quote": self.text}))

    def revise(self):
        operation = self.propose("supersede", f"{self.core.content} Weekly.", "Made that weekly.")
        self.ledger.update("operations", operation.id, extra={CARRIED: True})
        self.core = self.home.why(self.home.approve(operation.id).decided[0].core_id).record

    STEPS = (repeat, brief, attach, deny, reject, leave_pending, quote_in_extra, revise)


def rows(home):
    found = tables.rows(home.workspace.ledger.connection)
    return {(table, tuple(row.items())) for table, row in found if table not in OF_THE_HOME}


@pytest.mark.parametrize("seed", range(12))
def test_all_of_the_fact_goes_and_every_other_row_is_unchanged(home, seed):
    chance = random.Random(seed)
    texts = [(chance.choice(FRAMES).format(name), name) for name in chance.sample(NAMES, 4)]
    doomed = chance.choice(texts)
    unrelated = set()
    for text, name in texts:
        before = rows(home)
        fact = Fact(home, text, name)
        for step in chance.choices(Fact.STEPS, k=6):
            step(fact)
        if (text, name) == doomed:
            core = fact.first
        else:
            unrelated |= rows(home) - before
    backup = home.backup()

    home.forget(core.id, now=bool(seed % 2))
    home.purge()

    assert files_holding(home.home, doomed[1]) == []
    assert unrelated - rows(home) == set()
    assert_sound(home)
    home.restore(backup)
    assert doomed[1].casefold() not in repr(rows(home)).casefold()
    assert unrelated - rows(home) == set()
