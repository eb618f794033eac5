import shutil
import subprocess
from datetime import UTC, datetime, timedelta

import pytest

from nightcap.api import InvalidInput, Nightcap, NotFound, Refused
from nightcap.memory.records import entries
from nightcap.memory.records.entries import Note

DAY = timedelta(days=1)


def contents(records):
    return [record.content for record in records]


def git(folder, *arguments):
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", "-C", str(folder), *identity, *map(str, arguments)], check=True, capture_output=True)


@pytest.fixture
def checkout(tmp_path):
    folder = tmp_path / "shop"
    (folder / "src").mkdir(parents=True)
    git(folder, "init")
    git(folder, "commit", "--allow-empty", "-m", "Start")
    with Nightcap(project=folder / "src") as home:
        home.remember("The shop uses pnpm.")
    return folder


def seen_from(folder):
    with Nightcap(project=folder) as home:
        return contents(home.cores())


def test_worktrees_share_a_project_and_a_move_keeps_it(checkout, tmp_path):
    git(checkout, "worktree", "add", tmp_path / "branch")
    assert seen_from(tmp_path / "branch") == ["The shop uses pnpm."]
    assert seen_from(shutil.move(checkout, tmp_path / "renamed")) == ["The shop uses pnpm."]


def test_another_repository_and_a_plain_folder_see_only_global_and_user(checkout, tmp_path, home):
    git(tmp_path, "init", "other")
    home.remember("Tabs everywhere.")
    home.remember("I like tea.", scope="user")
    assert seen_from(tmp_path / "other") == seen_from(tmp_path) == ["Tabs everywhere.", "I like tea."]
    assert len(seen_from("shop")) == 3
    with pytest.raises(InvalidInput, match="no project"):
        home.add("Anything.", scope="project")


def test_nothing_crosses_scopes_until_the_core_is_moved_with_its_history(home, propose):
    core = home.correct(home.remember("I like coffee.", scope="user").id, "I like tea.")
    entry = home.add("Tea again.")
    with pytest.raises(Refused, match="one scope"):
        propose(entry.content, "attach", sources=[entry], target=core)
    home.move(core.id, "global")
    assert home.cores(scope="user", history=True) == []
    propose(entry.content, "attach", sources=[entry], target=core)


def test_each_tier_is_listed_and_searched_by_itself(home):
    made = {"short": home.add("Cache note."), "near": home.intend("Cache job."), "long": home.remember("Cache rule.")}
    assert [*home.entries(), *home.intents(), *home.cores()] == list(made.values())
    assert {tier: [hit.record for hit in home.search("cache", tier=tier)] for tier in made} == {
        tier: [record] for tier, record in made.items()
    }


def test_a_preserved_entry_is_promoted_word_for_word_and_only_once(home):
    entry = home.preserve(home.add("ugh,  ALWAYS run  make").id)
    core = home.promote(entry.id)
    assert (core.content, core.verbatim, core.source_ids) == (entry.content, True, (entry.id,))
    with pytest.raises(Refused, match="already evidence"):
        home.promote(entry.id)


def test_changing_the_verbatim_mark_withdraws_the_unreviewed_operation(home, propose, reread):
    entry = home.add("Run make first.", verbatim=True)
    operation = propose(entry.content, "verbatim", sources=[entry])
    assert not home.release(entry.id).verbatim
    assert reread(operation).status == "stale"
    with pytest.raises(Refused):
        home.release(entry.id)


def test_only_entries_that_were_decided_on_and_are_not_held_age_out(home, propose):
    left, _, held = (home.add(text) for text in ("Left.", "Never slept on.", "Held."))
    propose(held.content, sources=[held])
    home.workspace.ledger.update("entries", left.id, outcome="left")
    home.workspace.ledger.run("UPDATE entries SET created_at = ?", datetime.now(UTC) - 9 * DAY)
    assert entries.age_out(home.workspace.ledger, 8) == 1
    assert contents(home.entries(history=True)) == ["Never slept on.", "Held."]


def test_a_prefix_must_be_unique_unless_it_is_a_whole_id(home):
    for name in ("n1", "n10", "n11"):
        entries.add(home.workspace.ledger, Note(id=name, content=f"Note {name}.", scope="global"))
    assert home.why("n1").record.id == "n1"
    with pytest.raises(InvalidInput, match="ambiguous"):
        home.why("n")
    with pytest.raises(NotFound):
        home.why("n%")


def test_intents_are_due_by_their_trigger_until_they_expire(home):
    now = datetime.now(UTC)
    triggers = [{}, {"at": now - DAY}, {"at": now + DAY}, {"when": "the release"}, {"expires_at": now - DAY}]
    assert [home.intend("Do it.", **trigger).due for trigger in triggers] == [True, True, False, False, False]
    assert (len(home.intents()), home.intents(history=True)[-1].status) == (4, "expired")


def test_a_completed_intent_becomes_one_record_at_the_next_sleep(home):
    intent = home.complete(home.intend("Renew the certificate.").id)
    assert home.intents() == home.cores() == []
    with pytest.raises(Refused):
        home.complete(intent.id)
    home.sleep()
    home.sleep()
    assert [core.content.endswith(intent.content) for core in home.cores()] == [True]


def test_a_forgotten_intent_cannot_be_completed(home):
    intent = home.intend("Renew the certificate.")
    home.forget(intent.id)
    with pytest.raises(Refused):
        home.complete(intent.id)


def test_a_brief_completes_all_of_its_intents_or_none(home):
    home.intend("Renew the certificate.")
    with pytest.raises(NotFound):
        home.brief("A day.", completed=["renew the certificate", "water the plants"])
    assert (len(home.intents()), home.briefs()) == (1, [])
    home.brief("A day.", completed=["renew the certificate"])
    assert home.intents() == []


def test_a_brief_is_used_up_when_its_chain_closes(home, to_terminal):
    home.add("Lint runs before tests.")
    home.brief("About lint.", promote=["lint"])
    last = to_terminal(home.sleep().drafts[0].operations[0])
    assert len(home.briefs()) == 1
    home.approve(last.id)
    assert home.briefs() == []
