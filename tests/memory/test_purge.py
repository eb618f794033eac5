import json

import pytest
from home_checks import assert_sound, files_holding

from nightcap.api import Nightcap, NotFound, Refused
from nightcap.memory.forget.traces import Traces
from nightcap.memory.records import Proposal, Source, conflicts, drafts, entries, sleeps
from nightcap.memory.records.entries import Note

MARK = "quokka7731"
SECRET = f"The vault opens with {MARK} on staging."
OTHER = "Lint runs before tests."


def contents(records):
    return sorted(record.content for record in records)


def assert_erased(home, mark=MARK):
    assert files_holding(home.home, mark) == []
    assert_sound(home)


def test_a_flagged_memory_is_hidden_at_once_and_erased_by_the_next_sleep(home, tmp_path):
    core = home.remember(SECRET)
    assert home.search(MARK)
    assert home.forget(core.id, "It leaked.").tombstones == ()
    assert home.search(MARK, history=True) == home.cores(history=True) == home.entries(history=True) == []
    home.export_all(tmp_path / "out" / "all.jsonl")
    home.backup(tmp_path / "out")
    assert files_holding(tmp_path / "out", MARK) == []
    assert "not erased" in " ".join(home.status().notices)
    assert files_holding(home.home, MARK)
    assert home.sleep().sleep.counts["purged"] == 1
    assert_erased(home)
    assert [(stone.id, stone.reason) for stone in home.tombstones() if stone.kind == "core"] == [
        (core.id, "It leaked.")
    ]
    with pytest.raises(NotFound, match="was purged"):
        home.why(core.id[:8])


def test_nothing_that_quoted_it_keeps_a_byte(home, script, propose, approved, to_terminal):
    first, second = home.add(SECRET, topic=f"{MARK} vault"), home.add(f"On staging, {MARK} opens the vault.")
    home.add(OTHER)
    script.opinion.relate("same", first.content, second.content)
    home.brief(f"Today was about {MARK}.", promote=[f"the {MARK} vault"], noise=["lunch"])
    draft = home.sleep().drafts[0]
    secret, other = sorted(draft.operations, key=lambda operation: operation.content == OTHER)
    home.deny(other.id, f"Unlike {MARK}, this needs no rewording.")
    home.reject(other.id)
    core = approved(to_terminal(secret, f"Mention that {MARK} rotates."), content=f"The vault's word is {MARK}.")
    approved(propose(f"{MARK} again.", "attach", target=core, restated=f"The vault's word is {MARK} today."))
    propose("The vault is shut.", "supersede", target=core, rationale=f"It was {MARK}.")
    propose(f"Word: {MARK}.", "reword", target=core, sources=[])
    home.reject(propose(f"Try {MARK} first.", sources=[]).id)
    home.remember("Tabs in Makefiles.")
    home.search("vault")
    vector = home.workspace.ledger.value("SELECT vector FROM documents WHERE id = ?", core.id)
    home.backup()
    home.export_all(home.home / "all.jsonl")
    assert sleeps.calls(home.workspace.ledger, "instr(prompt, ?)", MARK)
    assert "chroma.sqlite3" in files_holding(home.home, vector)

    report = home.forget(core.id, f"{MARK} leaked", now=True)

    assert_erased(home)
    assert files_holding(home.home, vector) == []
    assert (report.tombstones[0].id, report.tombstones[0].reason) == (core.id, "[purged] leaked")
    assert contents(home.cores(history=True)) == ["Tabs in Makefiles."]
    assert contents(home.entries()) == [OTHER, "The vault is shut."]
    assert home.briefs(history=True)[0].summary == "Today was about [purged]."
    assert home.search("Makefiles")[0].record.content == "Tabs in Makefiles."
    assert [op.content for op in home.redraft("none").drafts[0].operations] == ["The vault is shut."]


def test_a_reason_that_repeats_the_text_is_blanked_even_in_plain_words(home):
    text = "Marguerite keeps her key under the mat."
    home.forget(home.add(text).id, f"Private: {text.upper()} Sorry, Marguerite.", now=True)
    assert home.tombstones()[0].reason == "Private: [purged]. Sorry, [purged]."


@pytest.mark.parametrize(
    "text", ["密码本放在三楼机房的柜子里。", 'Say "open\nsesame" to the\tdoor \\ twice.', "🔑🦘🔑"]
)
def test_any_script_and_any_punctuation(home, text):
    entry = home.add(text)
    home.sleep()
    home.approve("all")
    home.forget(entry.id, now=True)
    assert_erased(home, text[:9])


def test_a_table_that_the_purge_has_never_heard_of_is_searched(home):
    home.workspace.ledger.run("CREATE TABLE later (id TEXT PRIMARY KEY, said TEXT)")
    home.workspace.ledger.insert("later", id="a", said=json.dumps({"quote": f"Heard:\n{SECRET}"}))
    home.forget(home.add(SECRET).id, now=True)
    assert json.loads(home.workspace.ledger.value("SELECT said FROM later")) == {"quote": "Heard:\n[purged]."}
    assert_erased(home)


@pytest.mark.parametrize("approved_too", [True, False])
@pytest.mark.parametrize("quoted_in_parts", [True, False])
def test_the_other_fact_of_an_entry_survives_and_can_be_undone(home, reread, approved_too, quoted_in_parts):
    entry = home.add(f"{SECRET} {OTHER}")
    proposals = [
        Proposal(
            kind="new_core",
            content=part,
            scope="global",
            sources=(Source(entry.id, part if quoted_in_parts else entry.content),),
            rationale=f"From: {entry.content}",
        )
        for part in (SECRET, OTHER)
    ]
    secret, other = drafts.submit(home.workspace.ledger, proposals, source="sleep").operations
    home.approve(secret.id, *[other.id] * approved_too)
    home.forget(reread(secret).core_id, now=True)
    assert_erased(home)
    if not approved_too:
        home.approve(other.id)
    assert contents(home.cores()) == contents(home.why(home.cores()[0].id).evidence) == [OTHER]
    home.undo(other.id)
    assert (home.cores(), contents(home.entries())) == ([], [OTHER])
    assert_sound(home)


def test_a_sibling_that_differs_by_one_word_survives(home):
    entry = home.add("Staging runs on port 8080. Production runs on port 8080.")
    said = ["Staging runs on port 8080.", "Production runs on port 8080."]
    home.propose([{"kind": "new_core", "content": each, "source_ids": [entry.id]} for each in said])
    staging = home.approve("all").decided[0].core_id
    report = home.forget(staging, now=True)
    assert contents(home.cores()) == contents(report.resembling) == said[1:]
    assert_erased(home, "staging")


@pytest.mark.parametrize("named", ["entry", "core"])
def test_a_secret_edited_out_on_the_terminal_attempt(home, propose, approved, to_terminal, caplog, named):
    entry = home.add(f"The vault is on staging. Its word is {MARK}.")
    last = to_terminal(propose(entry.content, sources=[entry]), f"Leave {MARK} out.")
    core = approved(last, content="The vault is on staging.")
    assert f"`forget {entry.id[:8]}`" in caplog.text
    home.forget(entry.id if named == "entry" else core.id, now=True)
    assert_erased(home)
    assert contents(home.cores()) == ["The vault is on staging."] * (named == "entry")


def test_an_entry_takes_the_core_that_only_repeats_it(home):
    entry = home.add(SECRET)
    core = home.promote(entry.id)
    assert home.forget(entry.id, now=True).flagged == (entry.id, core.id)
    assert_erased(home)


def test_a_core_with_other_evidence_gives_back_what_it_took_from_the_entry(home, propose, approved):
    core, entry = home.remember("The vault is on staging."), home.add(SECRET)
    approved(propose(SECRET, "attach", sources=[entry], target=core, restated=f"The vault is on staging, by {MARK}."))
    assert home.forget(entry.id, now=True).reworded == (core.id,)
    assert contents(home.cores()) == ["The vault is on staging."]
    assert_erased(home)


def test_what_it_superseded_is_not_revived_by_the_purge_or_by_an_undo(home):
    oldest = home.remember("The vault has no word.")
    older = home.correct(oldest.id, "The vault opens with a key.")
    home.forget(home.correct(older.id, SECRET).id, now=True)
    with pytest.raises(Refused, match="purged"):
        home.undo(older.id)
    assert (home.cores(), len(home.cores(history=True))) == ([], 2)
    assert_erased(home)


def test_a_successor_keeps_its_history_and_never_shows_the_flagged_core(home, propose, approved):
    oldest = home.remember("The vault has no word.")
    secret = home.correct(oldest.id, SECRET)
    operation = propose("The vault is shut.", "supersede", target=secret, rationale=f"No more {MARK}.")
    newest = approved(operation)
    home.forget(secret.id)
    assert MARK not in repr((home.why(newest.id), home.why(oldest.id), home.show(operation.id), home.drafts("all")))
    home.purge()
    assert contents(home.why(newest.id).cores) == [oldest.content]
    home.undo(operation.id)
    assert home.cores() == []
    assert_erased(home)


def test_a_merged_core_takes_the_wordings_that_it_was_merged_from(home, approved):
    parts = [home.remember(SECRET), home.remember("The vault is audited.")]
    merge = {"kind": "merge", "content": f"The audited vault takes {MARK}.", "target_ids": [p.id for p in parts]}
    home.forget(approved(home.propose([merge]).operations[0]).id, now=True)
    assert_erased(home)


@pytest.mark.parametrize("named", ["intent", "core"])
def test_a_completed_intent_and_its_record_go_together(home, named):
    intent = home.intend(f"Rotate {MARK}.")
    home.brief("A good day.", completed=[intent.id])
    home.sleep()
    home.forget(intent.id if named == "intent" else home.cores()[0].id, now=True)
    assert home.intents(history=True) == home.cores() == []
    assert_erased(home)


def test_the_other_sources_of_a_pending_operation_are_drafted_again(home, propose):
    secret, other = home.add(SECRET), home.add("The vault is on staging.")
    propose(SECRET, sources=[secret, other])
    home.forget(secret.id)
    assert [op.content for op in home.sleep().drafts[0].operations] == [other.content]
    assert_erased(home)


def test_an_entry_forgotten_while_the_model_thinks_leaves_no_call_or_draft(home, script, monkeypatch):
    script.opinion.usual["lasting"] = "messy"
    entry, write = home.add(SECRET), script.chat.write

    def forgetting_meanwhile(*arguments, **keywords):
        with Nightcap() as elsewhere:
            if elsewhere.entries():
                elsewhere.forget(entry.id, now=True)
        return write(*arguments, **keywords)

    monkeypatch.setattr(script.chat, "write", forgetting_meanwhile)
    assert home.sleep().drafts == ()
    assert home.tombstones()
    assert_erased(home)


def test_a_conflict_goes_with_its_side(home):
    secret, other = home.remember(SECRET), home.remember(OTHER)
    conflicts.flag(home.workspace.ledger, secret.id, other.id, 0.5)
    home.forget(secret.id)
    assert home.conflicts() == []


def test_an_import_does_not_bring_the_id_back(home):
    note = Note(id="note-1", content=SECRET, scope="global")
    home.forget(entries.add(home.workspace.ledger, note), now=True)
    entries.add(home.workspace.ledger, note)
    assert_erased(home)


def test_an_entry_drafted_as_its_evidence_goes_if_it_has_the_very_words(home, propose):
    core = home.remember(SECRET)
    propose(f"Again: {SECRET}", "attach", target=core)
    propose("The vault is still locked.", "attach", target=core)
    home.forget(core.id, now=True)
    assert contents(home.entries()) == ["The vault is still locked."]
    assert_erased(home)


def test_memories_that_say_the_same_are_named_and_left(home):
    core, twin = home.remember(SECRET), home.remember(SECRET, scope="user")
    like = home.add(f"Ask before changing {MARK}.")
    home.remember(OTHER)
    assert [memory.id for memory in home.forget(core.id, now=True).resembling] == [twin.id, like.id]
    assert home.cores(scope="user") == [twin]


def test_words_that_a_surviving_memory_has_are_no_trace():
    traces = Traces(["Deploy PAY-4417 to Falcon with key zq81x."], ["PAY-4417 is open."])
    assert traces.redact("PAY-4417 needs ZQ81X, not 2026-01-01.") == "PAY-4417 needs [purged], not 2026-01-01."
