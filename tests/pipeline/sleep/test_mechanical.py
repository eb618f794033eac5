import pytest
from days import contents, slept

from nightcap.api import ModelError, Nightcap

SHORT, LONG = "Use pnpm in the web app.", "Always use pnpm in the web app."


@pytest.fixture
def home():
    """No model of any kind is on disk."""
    with Nightcap(model="none") as opened:
        yield opened


def test_two_entries_make_a_core_from_the_longest(home):
    assert slept(home, SHORT, "Invoices are numbered per tenant.") == []
    (operation,) = slept(home, LONG)
    assert (operation.kind, operation.content, len(operation.source_ids)) == ("new_core", LONG, 2)


def test_one_entry_is_enough_under_a_promote_hint_or_a_verbatim_mark(home):
    home.brief("Packages.", promote=["pnpm"])
    home.add("Ship it on a Tuesday.", verbatim=True)
    assert {op.kind for op in slept(home, SHORT)} == {"new_core", "verbatim"}


def test_the_threshold_is_a_setting():
    with Nightcap(model="none", mechanical_threshold=1) as home:
        assert contents(slept(home, SHORT)) == [SHORT]


@pytest.mark.parametrize(
    "other",
    [
        "The staging web cache keeps pages for 90 seconds.",
        "The staging web cache never keeps pages for 60 seconds.",
        "The production web cache keeps pages for 60 seconds.",
    ],
)
def test_look_alikes_are_not_evidence_for_each_other(home, other):
    assert slept(home, "The staging web cache keeps pages for 60 seconds.", other) == []


def test_it_never_attaches_or_supersedes(home):
    home.remember("The cache TTL is 60 seconds.")
    home.remember(SHORT)
    drafted = slept(home, LONG, LONG, "The cache TTL is 300 seconds.", "Our cache TTL is 300 seconds.")
    assert [(op.kind, op.target_id) for op in drafted] == [("new_core", None)]


def test_a_denial_goes_straight_to_the_terminal_attempt(home):
    home.deny(slept(home, SHORT, LONG)[0].id, "Shorter.")
    (draft,) = home.redraft().drafts
    assert draft.terminal and "Without a model" in draft.operations[0].rationale


@pytest.mark.parametrize("model", ["small", "missing.gguf", "corrupt.gguf"])
def test_a_model_that_fails_is_never_a_silent_switch(home, tmp_path, model):
    (tmp_path / "corrupt.gguf").write_text("not a model")
    with pytest.raises(ModelError, match=model):
        slept(home, SHORT, LONG, model=model)
    assert home.status().last_sleep.status == "failed" and len(home.entries()) == 2


def test_a_missing_model_does_not_put_off_a_purge(home):
    home.forget(home.remember(SHORT).id, "Wrong.")
    with pytest.raises(ModelError):
        home.sleep("missing.gguf")
    assert not home.workspace.ledger.value("SELECT count(*) FROM cores")
