import pytest

from nightcap.memory.records import drafts


@pytest.fixture
def propose(home):
    """Queue one operation. Unless `sources` are given, it rests on a new entry of the same words."""

    def queue(content, kind="new_core", *, sources=None, target=None, **more):
        sources = [home.add(content)] if sources is None else sources
        written = {"kind": kind, "content": content, "source_ids": [entry.id for entry in sources], **more}
        return home.propose([written | ({"target_id": target.id} if target else {})]).operations[0]

    return queue


@pytest.fixture
def approved(home):
    """Approve one operation, and give its core."""

    def approve(operation, **how):
        return home.why(home.approve(operation.id, **how).decided[0].core_id).record

    return approve


@pytest.fixture
def to_terminal(home):
    """Deny an operation, and give its terminal attempt, which a redraft without a model goes straight to."""

    def deny(operation, critique="Say it another way."):
        home.deny(operation.id, critique)
        return home.redraft("none").drafts[0].operations[0]

    return deny


@pytest.fixture
def reread(home):
    return lambda operation: drafts.operation(home.workspace.ledger, operation.id)
