"""What Seren has no kind for is said in words."""

from types import SimpleNamespace

from nightcap.base.times import parse_end
from nightcap.integrations.seren.outgoing import publish
from nightcap.integrations.seren.wire import Margin
from nightcap.memory.records import Proposal, Source, drafts


def sent(home, note, **fields):
    entry, ledger, posted = home.add(note), home.workspace.ledger, {}

    def submit(body):
        posted.update(body)
        return SimpleNamespace(**body, margin=Margin(**body["extra"]["nightcap"]), created_at=0)

    proposal = Proposal(scope=entry.scope, sources=(Source(entry.id, note),), **fields)
    drafted = drafts.submit(ledger, [proposal], source="sleep").operations
    mirror = SimpleNamespace(ledger=ledger, texts={entry.id: note}, store=SimpleNamespace(chains=[], shorts={}))
    publish(SimpleNamespace(submit=submit), mirror, drafted, chain=None, brief_ids=[])
    return posted["operations"][0]


def test_a_retraction_supersedes_in_its_own_words(home):
    core = home.remember("Deploys go out on Tuesdays.")
    retraction = "There is no fixed deploy day any more."
    written = sent(home, retraction, kind="retire", content=core.content, target_ids=(core.id,), dropped=("Tuesdays",))
    assert (written["kind"], written["content"], written["target_core_id"]) == ("supersede", retraction, core.id)
    assert "It drops: Tuesdays" in written["rationale"]


def test_an_end_is_added_to_the_words(home):
    written = sent(home, "Frozen.", kind="new_core", content="Deploys are frozen.", ends_at=parse_end("2031-03-01"))
    assert written["content"] == "Deploys are frozen. (until 2031-03-01)"
