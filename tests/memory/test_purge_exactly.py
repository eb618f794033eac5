"""A purge takes all of the fact, and nothing else."""

import json

import pytest
from home_checks import assert_sound, files_holding

from nightcap.api import Refused
from nightcap.memory.records import CARRIED, entries

MARK = "quokka7731"
SECRET = f"The vault opens with {MARK} on staging."


def contents(records):
    return sorted(record.content for record in records)


def assert_erased(home, mark=MARK):
    assert files_holding(home.home, mark) == []
    assert_sound(home)


def test_a_shared_word_deletes_no_hand_edit_and_no_proposal(home, propose, tmp_path):
    home.remember("Lint runs first.")
    file = tmp_path / "AGENTS.md"
    home.export("agents", to=file)
    file.write_text(file.read_text().replace("- Lint", "- Mount the data volume read-only.\n- Lint"))
    propose("Keep the audit log read-only.", sources=[])
    waiting = [case.operation for case in home.show()]
    home.forget(home.add("The read-only account was closed.").id, now=True)
    assert [case.operation for case in home.show()] == waiting and len(waiting) == 2
    home.approve("all")
    assert "audit log" in file.read_text()


@pytest.mark.parametrize(
    ("fact", "said"),
    [
        ("The database moved to Frankfurt.", "Tuned the database all day."),
        ("The backend is written in C++.", "The backend is written in C#, mostly."),
        ("The backend is written in C.", "The backend is written in C#, mostly."),
        ("The proxy binds 127.0.0.1 with sha256 and ISO-8601 dates.", "Read up on sha256, 127.0.0.1 and ISO-8601."),
    ],
)
def test_an_unrelated_brief_stays_whole(home, fact, said):
    brief = home.brief(said, promote=["database"])
    assert home.forget(home.remember(fact).id, now=True).blanked == ()
    assert home.briefs() == [brief]


@pytest.mark.parametrize("now", [True, False])
@pytest.mark.parametrize(
    ("fact", "said", "secret"),
    [
        ("The pass phrase for the vault is red owl.", "We picked red owl today.", "red owl"),
        ("Its word is zebu.", "Sam said zebu.", "zebu"),
        ("新客户的联系人是王芳。", "今天见了王芳。", "王芳"),
    ],
)
def test_a_brief_that_may_quote_it_is_named_and_can_be_forgotten(home, cli, fact, said, secret, now):
    brief, other = home.brief(said, promote=[secret]), home.brief("A quiet morning.")
    core = home.remember(fact)
    backup = home.backup()
    assert [(each.kind, each.id) for each in home.forget(core.id, now=now).resembling] == [("brief", brief.id)]
    assert cli("forget", brief.id[:8], *["--now"] * now).code == 0
    assert home.briefs() == [other]
    home.purge()
    assert_erased(home, secret)
    home.restore(backup)
    assert home.briefs() == [other]


def test_an_exact_copy_is_taken_out_of_a_brief_and_of_attached_data(home):
    fact = "The pass phrase is red owl."
    brief = home.brief(f"Today: {fact.upper()} Then lunch.")
    extra = {fact: 1, "nested": json.dumps([f"Said:\n{fact}"]), "pin": "red"}
    entry = entries.add(home.workspace.ledger, entries.Note(content="Lint runs first.", scope="user", extra=extra))
    assert set(home.forget(home.remember(fact).id, now=True).blanked) == {brief.id, entry}
    assert home.briefs()[0].summary == "Today: [purged]. Then lunch."
    assert home.entries()[0].extra["pin"] == "red"
    assert_erased(home, "red owl")


def test_a_copy_in_a_closed_operation_takes_its_warnings_along(home):
    fact = "The relay quokka77 listens on port 731."
    target = home.remember("Lint runs first.")
    (operation,) = home.propose([{"kind": "reword", "content": fact, "target_id": target.id}]).operations
    assert "quokka77" in operation.warnings[0]
    home.reject(operation.id)
    home.forget(home.add(f"Builds are cached. {fact}").id, now=True)
    assert_erased(home, "quokka77")


def test_a_repeat_that_a_sleep_left_goes_too_but_a_later_note_stays(home):
    core, repeat = home.remember(SECRET), home.add(SECRET.lower().rstrip("."))
    assert home.sleep("none").decisions[0].outcome == "left"
    elsewhere = home.add("The vault opens with a key.", paths="ops/**")
    assert repeat.id in home.forget(core.id).flagged
    again = home.add(SECRET)
    assert again.id in [memory.id for memory in home.purge().resembling]
    assert home.entries() == [elsewhere, again]
    home.forget(again.id, now=True)
    assert_erased(home)


def test_a_topic_label_goes_with_its_entry(home, propose, approved):
    secret, other = home.add("It is on staging.", topic="Divorce"), home.add("The vault is on staging.")
    core = approved(propose(other.content, sources=[secret, other]))
    assert core.topic == "Divorce"
    home.forget(secret.id, now=True)
    assert contents(home.cores()) == [other.content]
    assert_erased(home, "divorce")


def test_a_core_that_a_sleep_worded_freely_goes_with_its_only_entry(home, propose, approved):
    entry = home.add("Spent an hour locked out, until Sam told me that red owl does it.")
    operation = propose("The vault's pass phrase is red owl.", sources=[entry])
    home.workspace.ledger.update("operations", operation.id, worded_by="model")
    core = approved(operation)
    assert home.forget(entry.id, now=True).flagged == (entry.id, core.id)
    assert_erased(home, "red owl")


@pytest.fixture
def revise(home, propose):
    """Queue a supersede that rests on a terse note, and keeps the rest of its target."""

    def queue(core, note, content, *, marked=True):
        operation = propose(content, "supersede", target=core, sources=[home.add(note)])
        if marked:
            home.workspace.ledger.update("operations", operation.id, extra={CARRIED: True}, dropped=["02:00"])
        return operation

    return queue


@pytest.mark.parametrize("marked", [True, False])
@pytest.mark.parametrize("named", ["core", "entry"])
def test_a_purge_of_the_old_core_reaches_the_words_that_revisions_carried(home, revise, approved, marked, named):
    old = home.remember("Backups run at 02:00 and go to Lower Slaughter.")
    said = "Backups run at {} and go to Lower Slaughter."
    second = approved(revise(old, "Backups now run at 04:00.", said.format("04:00"), marked=marked))
    third = approved(revise(second, "Backups moved to 05:00.", said.format("05:00"), marked=marked))
    revise(third, "Backups are at 06:00 now.", said.format("06:00"), marked=marked)
    backup = home.backup()
    report = home.forget(old.id if named == "core" else old.source_ids[0], now=True)
    assert set(report.reworded) == {second.id, third.id}
    assert contents(home.cores()) == ["Backups moved to 05:00."]
    assert contents(home.entries()) == ["Backups are at 06:00 now."]
    assert_erased(home, "slaughter")
    assert_erased(home, "02:00")
    home.restore(backup)
    assert contents(home.cores()) == ["Backups moved to 05:00."]


def test_one_carried_word_is_reached(home, revise, approved):
    old = home.remember("Zebu needs 15 workers.")
    approved(revise(old, "Made it 30 workers.", "Zebu has 30 workers."))
    home.forget(old.id, now=True)
    assert_erased(home, "zebu")


@pytest.mark.parametrize("named", ["core", "entry"])
def test_forgetting_a_revision_leaves_the_old_core_its_evidence_and_does_not_revive_it(home, revise, approved, named):
    old = home.remember("Backups run at 02:00 and are kept for 35 days.")
    operation = revise(old, "Made it 04:00.", "Backups run at 04:00 and are kept for 35 days.")
    new = approved(operation)
    report = home.forget(new.id if named == "core" else operation.source_ids[0], now=True)
    assert (home.cores(), [memory.id for memory in report.resembling]) == ([], [old.id])
    assert home.cores(history=True)[0].source_ids == old.source_ids
    assert_erased(home, "04:00")


def test_an_operation_that_only_has_part_of_it_is_named_and_can_be_forgotten(home, propose):
    core, operation = home.remember(SECRET), propose(f"Rotate {MARK} monthly.", sources=[])
    assert [memory.id for memory in home.forget(core.id, now=True).resembling] == [operation.id]
    assert home.forget(operation.id, now=True).tombstones[0].id == operation.id
    assert_erased(home)
    with pytest.raises(Refused, match="forget its core"):
        home.forget(home.remember("Lint runs first.").operation_id)


@pytest.mark.parametrize("by_words", [True, False])
def test_a_record_that_only_a_backup_has_can_be_forgotten(home, by_words):
    kept = home.remember("Lint runs first.")
    earlier, core = home.backup(), home.remember(SECRET)
    previous = home.restore(earlier).previous
    name = MARK if by_words else core.id[:8]
    assert home.forget(name, or_words=by_words, dry_run=True).would_go[0].content == SECRET
    assert home.forget(name, now=True, or_words=by_words).flagged[0] == core.id
    assert_erased(home)
    home.restore(previous)
    assert home.cores() == [kept]


def test_what_a_killed_export_left_is_erased(home, tmp_path):
    core = home.remember(SECRET)
    home.export_all(tmp_path / "out" / "all.jsonl")
    home.export("agents", to=tmp_path / "out" / "AGENTS.md")
    home.unlink("all")
    scraps = [tmp_path / "out" / f".{name}.0a1b2c3d.tmp" for name in ("all.jsonl", "AGENTS.md")]
    scraps.append(home.home / ".MEMORY.md.0a1b2c3d.tmp")
    theirs = tmp_path / "out" / ".thesis.txt.0a1b2c3d.tmp"
    for path in (*scraps, theirs):
        path.write_text(SECRET)
    home.forget(core.id, now=True)
    assert [path for path in (*scraps, theirs) if path.exists()] == [theirs]
