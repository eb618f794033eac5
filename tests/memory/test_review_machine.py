"""Any order of drafts, verdicts and acts, against a plain model of what long-term memory should say."""

import os
import shutil
import tempfile
from contextlib import contextmanager, suppress

import pytest
from home_checks import assert_rules_hold
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from nightcap.api import Nightcap, Refused
from nightcap.memory.forget import purge
from nightcap.memory.records import drafts
from nightcap.memory.store import tables

PICK = st.integers(0, 40)
KINDS = st.sampled_from(["new_core", "attach", "supersede", "supersede", "verbatim", "reword", "merge", "retire"])
OUTDATING = ("supersede", "merge", "retire")


def pick(among, number):
    """Newest first, so that steps tend to meet on the same records."""
    among = list(among)
    return among[-1 - number % len(among)] if among else None


class Review(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.home = Nightcap(tempfile.mkdtemp())
        self.ledger = self.home.workspace.ledger
        self.ledger.run("PRAGMA synchronous = OFF")
        self.current = {}  # The model: each current core's words.
        self.drafted_against, self.undoing, self.facts = {}, {}, 0

    def teardown(self):
        self.home.close()
        shutil.rmtree(self.home.home)

    def fact(self):
        self.facts += 1
        return f"Service s{self.facts:04} takes k{self.facts:04}."

    def operations(self, where="1"):
        return drafts.operations(self.ledger, where)

    def rows(self):
        return list(tables.rows(self.ledger.connection))

    @contextmanager
    def refused(self):
        before = self.rows()
        with pytest.raises(Refused):
            yield
        assert self.rows() == before

    def note_targets(self, submitted):
        for operation in (operation for draft in submitted for operation in draft.operations):
            self.drafted_against[operation.id] = {target: self.current[target] for target in operation.target_ids}

    def expect(self, operation, restate=True):
        """What an approval should do, worked out from the operation alone."""
        touched = {*operation.target_ids, operation.core_id}
        before = {core_id: self.current.get(core_id) for core_id in touched}
        if operation.kind in OUTDATING:
            for target in operation.target_ids:
                del self.current[target]
        if operation.kind == "attach":
            if restate and operation.restated:
                self.current[operation.target_id] = operation.restated
        elif operation.kind != "retire":
            self.current.setdefault(operation.core_id, operation.content)
            if operation.kind == "reword":
                self.current[operation.core_id] = operation.content
        self.undoing[operation.id] = {i: (old, self.current.get(i)) for i, old in before.items()}

    def expect_act(self, core):
        self.expect(drafts.operation(self.ledger, core.operation_id))

    @initialize()
    def two_cores(self):
        self.remember()
        self.remember()

    @rule()
    def remember(self):
        self.expect_act(self.home.remember(self.fact()))

    @rule(kinds=st.lists(KINDS, min_size=1, max_size=3), number=PICK, restating=st.booleans(), shared=st.booleans())
    def propose(self, kinds, number, restating, shared):
        written, facts = [], [self.fact() for _ in kinds]
        cores = [core.id for core in self.home.cores(scope="global")]
        both = self.home.add(" ".join(facts)) if shared else None
        for kind, fact in zip(kinds, facts, strict=True):
            targets = list(dict.fromkeys(filter(None, [pick(cores, number), pick(cores, number + 1)])))
            needed = {"new_core": 0, "verbatim": 0, "merge": 2}.get(kind, 1)
            if len(targets) >= needed:
                sources = [] if kind in ("reword", "merge", "retire") else [(both or self.home.add(fact)).id]
                restated = f"{self.current[targets[0]]} {fact}" if kind == "attach" and restating else None
                written.append(
                    {"kind": kind, "content": fact, "source_ids": sources}
                    | {"target_ids": targets[:needed], "restated": restated}
                )
        if written:
            self.note_targets([self.home.propose(written)])

    @rule(number=PICK, restate=st.booleans())
    def approve(self, number, restate):
        operation = pick(self.operations("status = 'pending'"), number)
        if operation:
            against = self.drafted_against[operation.id]
            assert against == {target: self.current.get(target) for target in against}, "it would be applied blind"
            self.expect(self.home.approve(operation.id, restate=restate).decided[0], restate)

    @rule(number=PICK, as_new=st.booleans())
    def approve_edited(self, number, as_new):
        operation = pick(self.operations("status = 'pending' AND kind != 'verbatim'"), number)
        if operation:
            edit = {"content": self.fact(), "kind": "new_core" if as_new else None, "restate": True}
            if operation.terminal:
                self.expect(self.home.approve(operation.id, **edit).decided[0])
            else:
                with self.refused():
                    self.home.approve(operation.id, **edit)
                self.expect(self.home.edit(operation.id, **edit).decided[0])

    @rule(number=PICK)
    def requeue(self, number):
        operation = pick(self.operations("status IN ('undone', 'rejected', 'withdrawn')"), number)
        if operation:
            with suppress(Refused):
                self.home.undo(operation.id, requeue=True)
                self.drafted_against[operation.id] = {target: self.current[target] for target in operation.target_ids}

    @rule(number=PICK)
    def retire(self, number):
        core_id = pick(self.current, number)
        if core_id:
            self.home.retire(core_id)
            self.expect(self.operations()[-1])

    @rule(number=PICK, denying=st.booleans())
    def second_verdict(self, number, denying):
        operation = pick(self.operations("status != 'pending'"), number)
        if operation:
            with self.refused():
                self.home.deny(operation.id, "No.") if denying else self.home.approve(operation.id)

    @rule(number=PICK, redrafting=st.booleans())
    def deny(self, number, redrafting):
        operation = pick(self.operations("status = 'pending'"), number)
        if operation:
            self.home.deny(operation.id, "Say it another way.")
        if redrafting:
            self.redraft()

    @rule(number=PICK)
    def reject(self, number):
        operation = pick(self.operations("status = 'pending' OR awaits_redraft"), number)
        if operation:
            assert not self.home.reject(operation.id).decided[0].awaits_redraft

    @rule()
    def redraft(self):
        waiting = {operation.id: operation for operation in self.operations("awaits_redraft")}
        submitted = self.home.redraft("none").drafts
        self.note_targets(submitted)
        assert not self.operations("awaits_redraft")
        for operation in (operation for draft in submitted for operation in draft.operations):
            previous = waiting[operation.previous_id]
            assert (operation.attempt == previous.attempt) == (previous.status == "stale" and not previous.critique)
            assert operation.attempt <= 3

    @rule(number=PICK)
    def undo(self, number):
        operation = pick(self.operations("status = 'approved'"), number)
        if not operation:
            return
        before, latest = self.rows(), self.ledger.value("SELECT id FROM operations ORDER BY applied DESC")
        try:
            self.home.undo(operation.id)
        except Refused as refusal:
            assert self.rows() == before
            assert operation.id != latest or any(why in str(refusal) for why in ("purged", "forgotten or moved"))
            return
        for core_id, (old, new) in self.undoing[operation.id].items():
            if old != new:
                assert self.current.pop(core_id, None) == new, "a later change was built on it"
                if old is not None and self.is_stored(core_id):
                    self.current[core_id] = old

    def is_stored(self, core_id):
        return self.ledger.value("SELECT 1 FROM cores WHERE id = ? AND flagged IS NULL", core_id)

    @rule(number=PICK)
    def correct(self, number):
        core_id = pick(self.current, number)
        if core_id:
            self.expect_act(self.home.correct(core_id, self.fact()))

    @rule(number=PICK, scope=st.sampled_from(["user", "global"]))
    def move(self, number, scope):
        core_id = pick(self.current, number)
        if core_id:
            self.home.move(core_id, scope)

    @rule(number=PICK, an_entry=st.booleans(), erasing=st.booleans())
    def forget(self, number, an_entry, erasing):
        records = (self.home.entries if an_entry else self.home.cores)(history=True, scope="all")
        record = pick(records, number)
        if not record:
            return
        report = self.home.forget(record.id)
        for core_id in self.current.keys() & {*report.flagged, *report.reworded}:
            assert any(part in self.current[core_id] for part in record.content.split()[1::2]) or not an_entry
            del self.current[core_id]
        for core in self.home.cores(scope="all"):
            if core.id in report.reworded:
                self.current[core.id] = core.content
        self.forget_history(report.reworded)
        if erasing:
            purge.erase_flagged(self.ledger)
            kept = [*self.home.cores(history=True, scope="all"), *self.home.entries(history=True, scope="all")]
            said = repr(
                [kept, [self.home.why(core.id).wordings for core in self.home.cores(history=True, scope="all")]]
            )
            said += repr([operation.content for operation in self.operations("status = 'pending' OR awaits_redraft")])
            for mark in record.content.replace(".", "").split()[1::2]:
                assert mark in said or mark not in repr(self.rows())

    def forget_history(self, reworded):
        """A wording that a purge took away cannot come back by an undo."""
        for operation_id, changes in self.undoing.items():
            for core_id, (old, new) in changes.items():
                words = self.ledger.value("SELECT content FROM cores WHERE id = ?", core_id)
                remembered = self.ledger.value("SELECT 1 FROM wordings WHERE operation_id = ?", operation_id)
                if old and new and not remembered:
                    changes[core_id] = (words, words)
                elif core_id in reworded:
                    changes[core_id] = (old and words, new and words)

    @invariant()
    def memory_is_as_the_model_says(self):
        assert {core.id: core.content for core in self.home.cores(scope="all")} == self.current
        assert_rules_hold(self.home)


def test_review_rules(script):
    runs = int(os.environ.get("REVIEW_RUNS", "20"))
    run_state_machine_as_test(Review, settings=settings(max_examples=runs, stateful_step_count=40))
