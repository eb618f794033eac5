import pytest
from days import contents, on, pending, slept

from nightcap.api import Busy, ModelError, Nightcap
from nightcap.pipeline.sleep.run import alone

SIXTY, FIVE, NINE = (f"The cache TTL is {n} seconds." for n in (60, 300, 900))
PNPM, PNPM_AGAIN, PNPM_THIRD = "Use pnpm in the web app.", "Web app packages come from pnpm.", "pnpm runs the web app."


def test_all_four_kinds_come_out_with_rationales(home, script):
    ttl, pnpm = home.remember(SIXTY), home.remember(PNPM)
    script.opinion.relate("changed", SIXTY, FIVE)
    script.opinion.relate("same", PNPM, PNPM_AGAIN)
    home.add("Motto:  fast first,\nclever never (yesterday).", verbatim=True)
    found = {op.kind: op for op in slept(home, FIVE, PNPM_AGAIN, "Invoices are numbered per tenant.")}
    assert set(found) == {"new_core", "attach", "supersede", "verbatim"}
    assert (found["supersede"].target_id, found["attach"].target_id) == (ttl.id, pnpm.id)
    assert '"60"' in found["supersede"].rationale and '"300"' in found["supersede"].rationale
    assert found["verbatim"].content == "Motto:  fast first,\nclever never (yesterday)."
    assert all(op.rationale and op.model == "scripted" and op.prompt_version for op in found.values())
    assert contents(home.cores()) == [SIXTY, PNPM]


def test_repeats_make_one_core_citing_all(home, script):
    script.opinion.relate("same", PNPM, PNPM_AGAIN, PNPM_THIRD)
    (operation,) = slept(home, PNPM, PNPM_AGAIN, PNPM_THIRD)
    assert (operation.kind, len(operation.source_ids)) == ("new_core", 3)


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
@pytest.mark.parametrize("same_night", [True, False])
def test_the_value_observed_later_wins_however_they_arrive(home, script, order, same_night):
    script.opinion.relate("changed", SIXTY, FIVE)
    for position in order:
        home.add((SIXTY, FIVE)[position], observed_at=on(1 + position))
        if not same_night:
            home.sleep()
            home.approve("all")
    home.sleep()
    home.approve("all")
    assert [(core.content, core.status) for core in home.cores(history=True)] == [
        (SIXTY, "superseded"),
        (FIVE, "current"),
    ]
    assert contents(hit.record for hit in home.search("cache TTL")) == [FIVE]


def test_a_draft_holds_one_operation_a_fact(home, script):
    script.opinion.relate("changed", SIXTY, FIVE, NINE)
    home.remember(SIXTY)
    (operation,) = slept(home, FIVE, NINE)
    assert (operation.kind, operation.content) == ("supersede", NINE)
    home.approve("all")
    assert contents(home.cores(history=True)) == [SIXTY, FIVE, NINE]
    assert home.cores()[0].source_ids == operation.source_ids


def test_a_look_alike_supersedes_nothing(home):
    home.remember(SIXTY)
    assert [op.kind for op in slept(home, "The staging cache TTL is 5 seconds.")] == ["new_core"]


def test_an_unsure_judge_keeps_both_and_flags_a_conflict(home, script):
    script.opinion.relate({"changed": 0.5, "different": 0.45}, SIXTY, FIVE)
    home.remember(SIXTY)
    (operation,) = slept(home, FIVE)
    assert operation.kind == "new_core" and "may contradict" in operation.warnings[0]
    assert operation.confidence < 0.5
    home.approve("all")
    (conflict,) = home.conflicts()
    assert (conflict.older.content, conflict.newer.content) == (SIXTY, FIVE)


def test_an_unreviewed_draft_blocks_nothing_and_is_not_proposed_twice(home):
    (first,) = slept(home, SIXTY)
    assert slept(home) == [first]
    assert contents(slept(home, PNPM)) == [SIXTY, PNPM]


@pytest.mark.parametrize(
    ("relation", "note", "content"),
    [("same", PNPM_AGAIN, None), ("changed", "Use yarn in the web app.", "Use yarn in the web app.")],
)
def test_new_evidence_replaces_an_unreviewed_operation(home, script, relation, note, content):
    script.opinion.relate(relation, PNPM, note)
    (first,) = slept(home, PNPM)
    (second,) = slept(home, note)
    assert len(second.sources) == 2 and second.attempt == 1
    assert second.content == content or len(second.source_ids) == 2
    assert home.show(first.id)[0].operation.status == "stale"
    assert not home.redraft().drafts


def test_chatter_is_left_with_a_reason_and_not_asked_about_again(home, script):
    script.opinion.tell("lasting", "chatter", "Opening the test folder now.")
    entry = home.add("Opening the test folder now.")
    (decision,) = home.sleep().decisions
    assert decision.outcome == "left" and "chatter" in home.why(entry.id).summary
    asked = len(script.opinion.asked)
    home.sleep()
    assert len(script.opinion.asked) == asked and not script.chat.prompts


def test_only_decided_entries_that_no_chain_holds_age_out(script):
    script.opinion.tell("lasting", "chatter", "Thanks, that works.")
    with Nightcap(entry_days=0) as home:
        home.add("word " * 6000)
        slept(home, "Thanks, that works.", SIXTY)
        assert [entry.outcome for entry in home.entries()] == ["failed", "drafted"]


@pytest.mark.parametrize("scrap", ["## Next steps", "$ ls -la dist", "and so on"])
def test_scraps_are_left_whatever_the_model_says(home, scrap):
    assert slept(home, scrap) == []


@pytest.mark.parametrize("echo", [SIXTY, f"Recalled from memory: {SIXTY}"])
def test_an_echo_adds_no_core_and_no_evidence(home, echo):
    home.remember(SIXTY)
    assert slept(home, echo) == []


def test_an_entry_with_two_facts_gives_two_operations_and_is_not_used_up_by_one(home, script):
    facts = "PDFs are rendered with WeasyPrint.", "Dunning emails go out after 14 days."
    script.writes(" ".join(facts), *facts)
    first, second = slept(home, " ".join(facts))
    assert {op.sources[0].quote for op in (first, second)} == set(facts)
    assert first.source_ids == second.source_ids and first.content != second.content
    home.approve(first.id)
    assert len(home.entries()) == 1
    home.approve(second.id)
    assert (len(home.entries()), len(home.cores())) == (0, 2)


def test_nothing_merges_across_scopes_or_paths(home, script):
    script.opinion.relate("changed", SIXTY, FIVE, NINE)
    home.remember(SIXTY, scope="user")
    home.add(NINE, scope="user", paths="api/**")
    assert [op.kind for op in slept(home, FIVE)] == ["new_core", "new_core"]


def test_hints_steer_and_the_brief_is_used_up_when_its_chain_closes(home, script):
    borderline = "Flaky login test retried twice."
    script.opinion.tell("lasting", {"lasting": 0.1, "chatter": 0.9}, borderline)
    home.brief("A day of tests.", promote=["flaky login"], noise=["cache TTL"])
    (operation,) = slept(home, borderline, SIXTY)
    assert operation.content == borderline and "promote hint" in operation.rationale
    home.deny(operation.id, "No.")
    assert home.briefs()
    home.reject(operation.id)
    assert not home.briefs()


def test_a_brief_can_be_required(script):
    with Nightcap(require_brief=True) as home:
        assert slept(home, SIXTY) == []
        home.brief("Tuned the cache.")
        assert len(slept(home)) == 1
        assert len(slept(home, PNPM)) == 1


def test_a_completed_intent_becomes_a_core_at_the_next_sleep(home):
    home.complete(home.intend("Rotate the signing certificate").id)
    assert not home.cores()
    home.sleep()
    home.sleep()
    (core,) = home.cores()
    assert "Rotate the signing certificate" in core.content


def test_a_rejected_fact_comes_back_only_with_new_evidence(home):
    home.reject(slept(home, PNPM)[0].id)
    assert slept(home) == []
    assert len(slept(home, PNPM_AGAIN)) == 1


def test_a_failing_model_is_an_error_and_the_next_sleep_resumes(home, script):
    script.opinion.tell("lasting", "messy", SIXTY, PNPM)
    script.chat.replies = [SIXTY, ModelError("It crashed.")]
    with pytest.raises(ModelError):
        slept(home, SIXTY, PNPM)
    assert home.status().last_sleep.error == "It crashed." and not pending(home)
    script.chat.prompts.clear()
    assert contents(slept(home)) == [SIXTY, PNPM]
    assert len(script.chat.prompts) == 1


def test_an_oversize_entry_is_reported_and_blocks_nothing(home):
    huge = home.add("Shards need fixtures. " * 1400)
    assert contents(slept(home, SIXTY)) == [SIXTY]
    assert home.status().failed[0].id == huge.id and "too long" in home.why(huge.id).summary


def test_a_core_that_changes_during_the_sleep_is_not_drafted_against(home, script, monkeypatch):
    script.opinion.relate("amends", SIXTY, FIVE, NINE)
    core, write = home.remember(SIXTY), script.chat.write

    def correcting(*arguments, **options):
        monkeypatch.setattr(script.chat, "write", write)
        home.correct(core.id, NINE)
        return write(*arguments, **options)

    monkeypatch.setattr(script.chat, "write", correcting)
    assert slept(home, FIVE) == []
    assert "Memory changed" in home.status().failed[0].reason


def test_one_sleep_at_a_time(home):
    with alone(home.workspace.ledger), pytest.raises(Busy):
        home.sleep()


def test_without_the_second_opinion_the_vote_decides(script):
    with Nightcap(switch_off="second-opinion") as home:
        home.remember(SIXTY)
        script.chat.votes = ["Yes", "changed"]
        assert [op.kind for op in slept(home, FIVE)] == ["supersede"]
    assert not script.opinion.asked


def test_a_parallel_model_drafts_the_same(home, script):
    script.chat.parallel = 4
    notes = [f"Service {name} listens on port {8000 + n}." for n, name in enumerate("abcdefgh")]
    script.opinion.tell("lasting", "messy", *notes)
    assert sorted(contents(slept(home, *notes))) == notes


def test_a_terse_change_is_found_by_the_words_that_it_outdates(home):
    newer = home.correct(home.correct(home.remember("The preferred editor is Vim.").id, "Now Emacs.").id, "Zed it is.")
    assert [hit.record for hit in home.search("preferred editor")] == [newer]


@pytest.mark.parametrize("few", [0, 2000])
def test_the_index_is_used_only_past_a_few_cores_and_finds_the_same(home, script, monkeypatch, few):
    monkeypatch.setattr("nightcap.memory.search.index._FEW", few)
    home.remember("Lint runs before tests.")
    old = home.remember(SIXTY)
    script.opinion.relate("changed", SIXTY, FIVE)
    assert [op.target_id for op in slept(home, FIVE)] == [old.id]
    assert (home.home / "index" / "stamp").exists() == (few == 0)


def test_a_revert_is_known_by_the_value_before_a_terse_change(home, script):
    back = "The cache TTL is 60 seconds once more."
    terse = home.correct(home.remember(SIXTY).id, "Bumped the cache TTL to 300.")
    script.opinion.relate("same", SIXTY, back)
    assert [(op.kind, op.target_id) for op in slept(home, back)] == [("supersede", terse.id)]


def test_what_may_be_a_musing_supersedes_nothing(home, script):
    home.remember(SIXTY)
    script.opinion.relate({"changed": 0.8, "different": 0.2}, SIXTY, FIVE)
    script.opinion.tell("lasting", {"lasting": 0.65, "chatter": 0.35}, FIVE)
    assert [op.kind for op in slept(home, FIVE)] == ["new_core"]
