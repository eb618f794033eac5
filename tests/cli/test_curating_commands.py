import io
import re
import sys

import pytest
import typer.main
from days import contents, pending, slept
from viewer_memories import proposed

from nightcap.cli import commands
from nightcap.memory.records import conflicts

OLD, NEW = "The cache TTL is 60 seconds.", "The cache TTL is 300 seconds."


def test_edit_approves_a_first_attempt_that_approve_would_not_edit(home, cli):
    operation = proposed(home, "made it 300")
    assert "nightcap edit" in cli("approve", operation.id, "--content", NEW).err
    assert cli("edit", operation.id).code == 2
    assert cli("edit", operation.id[:8], NEW, "--json").json["decided"][0]["content"] == NEW
    assert contents(home.cores()) == [NEW]


def test_retire_says_how_to_take_it_back(home, cli):
    core = home.remember(OLD)
    assert f"undo {core.id[:8]}" in cli("retire", core.id, "--reason", "The cache is gone.").out
    assert home.cores() == [] and "The cache is gone." in cli("why", core.id).out
    assert "\tretired\t" in cli("list", "--history").out


def test_promote_prints_an_id_for_each_entry(home, cli):
    first, second, third = (home.add(f"Shard {n} is warm.") for n in range(3))
    assert cli("promote", first.id, "--json").json["content"] == first.content
    assert cli("promote", second.id, third.id).out.split() == [core.id for core in home.cores()[1:]]


def test_undo_last_takes_a_whole_approval_back(home, cli):
    slept(home, OLD, "Lint runs first.")
    assert "`nightcap undo last` takes all 2 back" in cli("approve", "all").out
    assert [each["status"] for each in cli("undo", "last", "--requeue", "--json").json] == ["pending", "pending"]
    assert home.cores() == [] and "no approval to undo" in cli("undo", "last").err
    draft_id = home.approve("all").decided[0].draft_id
    assert len(cli("undo", draft_id[:8], "--json").json) == 2 and home.cores() == []


def test_approve_safe_leaves_the_doubtful_for_review(home, cli):
    proposed(home, OLD, confidence=0.9)
    proposed(home, "Lunch is at noon.", confidence=0.4)
    assert "1 operation left" in cli("approve", "--safe").err
    assert contents(home.cores()) == [OLD]


def test_show_has_what_is_dropped_and_the_words_of_a_rival(home, cli):
    core, rival = home.remember("Backups run at night and are kept for 35 days."), home.remember("Backups run at noon.")
    operation = proposed(home, "Backups run at night.", "supersede", target_id=core.id)
    conflicts.flag(home.workspace.ledger, operation.id, rival.id, 0.5)
    lines = [" ".join(line.split()) for line in cli("show").out.splitlines()]
    assert {"drops and are kept for 35 days", f"conflict {rival.id[:8]} Backups run at noon."} <= set(lines)


def test_review_edits_at_once_and_undo_asks_again(home, cli, monkeypatch):
    proposed(home, "made it 300")
    proposed(home, "Lint runs first.")
    monkeypatch.setattr(sys, "stdin", io.StringIO(f"a\nu\ne\n{NEW}\n\n\ns\n"))
    assert cli("review").code == 0
    assert (contents(home.cores()), contents(pending(home))) == ([NEW], ["Lint runs first."])


def test_review_takes_a_rejection_back_and_approves_no_empty_edit(home, cli, monkeypatch):
    proposed(home, OLD)
    proposed(home, "Lint runs first.")
    monkeypatch.setattr(sys, "stdin", io.StringIO("r\nu\ne\n\n\n\nq\n"))
    assert "Nothing was changed" in cli("review").err
    assert home.cores() == [] and len(pending(home)) == 2


def test_review_takes_no_verdict_from_the_rest_of_a_word(home, cli, monkeypatch):
    proposed(home, OLD)
    typed = io.StringIO("bad draft\nq")
    typed.isatty = lambda: True
    monkeypatch.setattr(sys, "stdin", typed)
    monkeypatch.setattr(typer, "getchar", lambda: typed.read(1))
    assert "does nothing here" in cli("review").out
    assert contents(pending(home)) == [OLD]


def test_an_edit_that_is_undone_is_named_and_not_safe(home, cli):
    operation = proposed(home, OLD, confidence=0.9)
    cli("edit", operation.id, NEW)
    assert NEW in cli("undo", "last", "--requeue").out
    assert f"unedited  {OLD}" in cli("show").out
    assert home.approve("all", safe_only=True).decided == ()


def test_a_slip_with_an_id_says_what_would_be_right(home, cli):
    operation, core = proposed(home, NEW), home.remember(OLD)
    assert "of the kind operation" in cli("promote", operation.id).err
    assert "attach or supersede" in cli("edit", operation.id, "--target", core.id).err


@pytest.fixture
def summary(home, script, cli):
    home.remember(OLD)
    home.remember("Lint runs before the tests.")
    script.opinion.relate("changed", OLD, NEW)
    script.opinion.relate("same", "Lint runs before the tests.", "Before the tests, lint runs.")
    script.opinion.tell("lasting", "chatter", "Opening the folder now.")
    for text in (NEW, "Before the tests, lint runs.", "Opening the folder now."):
        home.add(text)
    return cli("sleep").out


def test_the_sleep_names_what_was_absorbed_sent_to_history_and_left(summary):
    absorbed, _, rest = summary.partition("Absorbed")[2].partition("Sent to history")
    outdated, _, left = rest.partition("Left in short-term")
    assert "Before the tests, lint runs." in absorbed and "Lint runs before the tests." in absorbed
    assert OLD in outdated and "Opening the folder now." in left


def test_why_names_the_command_that_keeps_a_note(home, cli):
    operation = proposed(home, OLD)
    home.reject(operation.id)
    command = cli("why", operation.source_ids[0]).out.split("`")[1].split()
    assert command[0] == "nightcap" and cli(*command[1:]).code == 0
    assert contents(home.cores()) == [OLD]


@pytest.mark.parametrize("approved", [False, True])
@pytest.mark.parametrize("others", [[], ["The cache TTL is one minute."]])
def test_why_names_the_commands_that_keep_an_absorbed_note(home, cli, approved, others):
    core = home.remember(OLD)
    notes = [home.add(text).id for text in ("The cache is never shared.", *others)]
    home.propose([{"kind": "attach", "source_ids": notes, "target_id": core.id}])
    if approved:
        home.approve("all")
    for command in cli("why", notes[0]).out.split("`")[1::2]:
        assert cli(*command.split()[1:]).code == 0
    assert set(contents(home.cores())) == {OLD, "The cache is never shared."}


def test_help_lists_each_command_once_by_job_and_cuts_no_line_short(cli):
    page = cli("--help").out.partition("Every day:")[2]
    names = re.findall(r"^  (\w+)", page, re.MULTILINE)
    assert names[:5] == ["add", "sleep", "review", "search", "status"]
    program = typer.main.get_command(commands.whole())
    assert sorted(names) == sorted(name for name, command in program.commands.items() if not command.hidden)
    assert "..." not in page
