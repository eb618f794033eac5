import pytest
from days import contents, pending, slept

from nightcap.api import Refused

SIXTY, FIVE = "The cache TTL is 60 seconds.", "The cache TTL is 300 seconds."


@pytest.fixture
def redrafted(home, script):
    """Deny the pending operation, or a proposed one, with a critique that the second opinion reads as `repair`."""

    def run(repair, critique, note=None, content=None, kind="new_core", target=None, writes=()):
        if note:
            operation = {"kind": kind, "content": content or note, "source_ids": [home.add(note).id]}
            home.propose([operation | {"target_id": target and target.id}])
        script.opinion.tell("repair", {repair: 0.9999}, critique)
        script.chat.replies = list(writes)
        home.deny(pending(home)[0].id, critique)
        home.redraft()
        return pending(home)

    return run


def test_a_value_that_the_critique_supplies_may_be_used(redrafted):
    (operation,) = redrafted("correct", "It is 400.", "A quiz has 40 questions.", writes=["A quiz has 400 questions."])
    assert (operation.content, operation.attempt, operation.terminal) == ("A quiz has 400 questions.", 2, False)
    assert 'read as: correct (100% sure). It is reworded. It has "400" in place of "40".' in operation.rationale


@pytest.mark.parametrize(
    ("repair", "critique", "worse"),
    [
        ("add", "Keep HTTP_TIMEOUT in it.", "The timeout is 30 s."),
        ("add", "Name the service.", "The Billing timeout is 30 s, set by HTTP_TIMEOUT."),
        ("shorten", "Too long.", "The timeout is 30 s, and it is set by HTTP_TIMEOUT."),
        ("shorten", "At most 3 words.", "HTTP_TIMEOUT is 30 s."),
        ("reword", "Meh.", "Kiosk logs go to Loki."),
        ("split", "Two facts.", "HTTP_TIMEOUT sets the timeout to 30 s."),
    ],
)
def test_a_redraft_is_never_worse_than_what_was_denied(redrafted, repair, critique, worse):
    denied = "The timeout is 30 s, set by HTTP_TIMEOUT."
    (operation,) = redrafted(repair, critique, denied, writes=[worse, worse])
    assert (operation.content, operation.terminal) == (denied, True)


@pytest.mark.parametrize("critique", ['Use this: "Full run: `make all`"', "It should say: Full run: `make all`"])
def test_dictated_words_are_copied_by_code(script, redrafted, critique):
    assert contents(redrafted("reword", critique, "Run everything with make.")) == ["Full run: `make all`"]
    assert not script.chat.prompts


@pytest.mark.parametrize("reading", [{"withdraw": 0.6, "remove": 0.4}, {"unclear": 0.9}])
def test_a_doubtful_reading_changes_and_withdraws_nothing(home, script, reading):
    script.opinion.tell("repair", reading, "Hm, no.")
    home.deny(slept(home, SIXTY)[0].id, "Hm, no.")
    report = home.redraft()
    assert not report.withdrawn and [(op.content, op.terminal) for op in pending(home)] == [(SIXTY, True)]


def test_one_operation_becomes_two_and_only_one_keeps_the_target(home, redrafted):
    core, note = home.remember(SIXTY), "The cache TTL is 300 seconds and logs go to Loki."
    both = redrafted("split", "Two facts.", note, kind="supersede", target=core, writes=[f"{FIVE}\nLogs go to Loki."])
    assert [(op.kind, op.target_id, op.content) for op in both] == [
        ("supersede", core.id, FIVE),
        ("new_core", None, "Logs go to Loki."),
    ]


def test_a_cut_takes_only_the_clause_that_was_meant(redrafted):
    rule = "Migrate in its own step before the main rollout"
    too_short = ["Migrate in its own step."] * 2
    (operation,) = redrafted("remove", "Skip the incident.", f"{rule}, because of the incident.", writes=too_short)
    assert operation.content == f"{rule}."


def test_a_shorter_draft_is_still_about_its_opening_statement(redrafted):
    lead, aside = "Exports need a UTF-8 locale.", "Run the linter first."
    (operation,) = redrafted("shorten", "Too long.", f"{lead} {aside}", writes=[aside, lead])
    assert operation.content == lead


def test_a_shorter_draft_keeps_the_identifier_of_its_lead_and_not_just_a_word_of_it(redrafted):
    lead, aside = "Exports need LC_ALL set.", "Run the linter first, before anything else."
    (operation,) = redrafted("shorten", "Too long.", f"{lead} {aside}", writes=["Run the linter for exports.", lead])
    assert operation.content == lead


def test_a_reason_is_not_made_of_what_the_critique_only_adds(redrafted):
    rule, more = "Never drop the shared stack", "Ops can approve an exception"
    (operation,) = redrafted("add", f"Say that {more}.", f"{rule}.", writes=[f"{rule}, because {more}."])
    assert operation.content == f"{rule}. {more}."


def test_a_split_can_correct_a_value_too(redrafted):
    note, parts = "Logs go to Loki and the TTL is 60 s.", "Logs go to Loki.\nThe TTL is 60 s."
    both = redrafted("split", "Two facts. The TTL is 90.", note, writes=[parts, "The TTL is 90 s."])
    assert contents(both) == ["Logs go to Loki.", "The TTL is 90 s."]


def test_a_core_that_nothing_points_to_is_not_aimed_at(home, script):
    home.remember("Logs go to Loki.")
    critique, fuller = "It spares the origin.", "The cache TTL is 60 seconds, which spares the origin."
    script.opinion.tell("repair", {"retarget": 0.7, "add": 0.25}, critique)
    home.deny(slept(home, SIXTY)[0].id, critique)
    script.chat.replies = [fuller]
    home.redraft()
    assert [(op.kind, op.content) for op in pending(home)] == [("new_core", fuller)]


def test_a_critique_can_ask_for_two_things(home, script, redrafted):
    core, asks = home.remember(SIXTY), ("Both hold.", "Say that it is for staging.")
    script.opinion.tell("repair", "add", asks[1])
    script.opinion.tell("repair", "to_new_core", asks[0])
    new = "The staging cache TTL is 300 seconds."
    (operation,) = redrafted("to_new_core", " ".join(asks), FIVE, kind="supersede", target=core, writes=[new])
    assert (operation.kind, operation.content) == ("new_core", new)


def test_a_merge_restates_the_other_core(home, script, redrafted):
    core, merged = home.remember(SIXTY), "The cache TTL is 60 seconds, set in cache.toml."
    script.opinion.relate("same", SIXTY, merged)
    (operation,) = redrafted("merge", "Fold it in.", "The cache TTL is set in cache.toml.", writes=[merged])
    assert (operation.kind, operation.target_id, operation.restated) == ("attach", core.id, merged)


def test_the_old_core_can_be_retired_instead(home, redrafted):
    core = home.remember(SIXTY)
    (operation,) = redrafted("retire", "We need neither.", FIVE, kind="supersede", target=core)
    assert (operation.kind, operation.target_id) == ("retire", core.id)


def test_a_line_of_history_can_be_left_alone(home, script, redrafted):
    script.opinion.relate("changed", SIXTY, FIVE)
    slept(home, SIXTY, FIVE)
    assert contents(redrafted("to_new_core", "The 60 seconds still holds.")) == [FIVE, SIXTY]
    home.approve("all")
    assert [core.status for core in home.cores(history=True)] == ["current", "current"]


def test_a_critique_that_trips_the_redraft_stops_no_sleep(home, script):
    home.deny(slept(home, SIXTY)[0].id, "Remove the second sentence.")
    script.chat.replies = [IndexError()]
    again, new = slept(home, "Logs go to Loki.")
    assert again.terminal and "IndexError" in again.rationale and new.content == "Logs go to Loki."


@pytest.mark.parametrize(
    ("kind", "repair", "new_kind"),
    [
        ("supersede", "to_new_core", "new_core"),
        ("new_core", "to_attach", "attach"),
        ("attach", "to_supersede", "supersede"),
        ("attach", "to_verbatim", "verbatim"),
    ],
)
def test_a_change_of_kind(home, redrafted, kind, repair, new_kind):
    core = home.remember(SIXTY)
    (operation,) = redrafted(repair, "Not like that.", FIVE, kind=kind, target=core if kind != "new_core" else None)
    assert (operation.kind, operation.target_id) == (new_kind, core.id if new_kind in ("attach", "supersede") else None)


def test_a_core_named_by_id_is_found_however_unlike_it_is(home, script):
    wrong, named = home.remember(SIXTY), home.remember("Entries linger five minutes.")
    script.opinion.tell("repair", "retarget", "Use the other core.")
    draft = home.propose([{"kind": "attach", "source_ids": [home.add(FIVE).id], "target_id": wrong.id}])
    home.deny(draft.id, f"Use {named.id[:8]}.")
    assert home.redraft().drafts[0].operations[0].target_id == named.id


def test_a_faulted_target_is_not_offered_again(home, redrafted):
    cores = [home.remember(f"The {name} cache TTL is 60 seconds.") for name in ("web", "api", "job")]
    (second,) = redrafted("retarget", "Wrong core.", FIVE, kind="supersede", target=cores[0])
    (third,) = redrafted("retarget", "Wrong core.")
    assert {cores[0].id, second.target_id, third.target_id} == {core.id for core in cores}


def test_what_an_earlier_critique_removed_stays_out(redrafted):
    note, wanted = "On staging, backups run hourly, as Dana insisted.", "On staging, backups run hourly."
    redrafted("remove", "No names.", note, "Backups run hourly, as Dana insisted.", writes=["Backups run hourly."])
    (third,) = redrafted("add", "Say it is for staging.", writes=[note, wanted])
    assert (third.content, third.terminal) == (wanted, True)


def test_a_withdrawal_leaves_nothing_pending_and_does_not_come_back(home, redrafted):
    assert redrafted("withdraw", "Not worth keeping.", "Tests took 41 s this time.") == []
    assert slept(home) == [] and home.drafts("all")[0].status == "closed"


def test_with_nothing_better_it_goes_straight_to_the_terminal_attempt(home, redrafted):
    (last,) = redrafted("reword", "Meh.", SIXTY)
    assert last.terminal and "Nothing better" in last.rationale
    assert [attempt.critique for attempt in home.show(last.id)[0].earlier] == ["Meh."]
    home.deny(last.id, "Still no.")
    assert slept(home) == []


def test_the_next_sleep_redrafts(home, script):
    script.opinion.tell("repair", "to_verbatim", "Exact words.")
    home.deny(slept(home, SIXTY)[0].id, "Exact words.")
    assert [(op.kind, op.attempt) for op in slept(home)] == [("verbatim", 2)]


@pytest.mark.parametrize(
    ("corrected", "relation", "stays_current"),
    [("The cache TTL is 900 seconds.", "changed", False), ("Cache TTL: 300 seconds.", "same", True)],
)
def test_a_stale_operation_is_drafted_again_at_no_cost(home, script, corrected, relation, stays_current):
    script.opinion.relate("changed", SIXTY, FIVE)
    script.opinion.relate(relation, FIVE, corrected)
    core = home.remember(SIXTY)
    (first,) = slept(home, FIVE)
    newer = home.correct(core.id, corrected)
    with pytest.raises(Refused, match="stale"):
        home.approve(first.id)
    (again,) = home.redraft().drafts[0].operations
    assert (again.kind, again.target_id, again.attempt) == ("attach", newer.id, 1)
    home.approve(again.id)
    (current,) = home.cores()
    assert current.content == corrected and (first.source_ids[0] in current.source_ids) == stays_current


def test_a_siblings_approval_does_not_strand_the_chain(home, script):
    entry = home.add("Logs go to Loki; metrics go to Mimir.")
    first, second = home.propose(
        [
            {"kind": "new_core", "content": text, "source_ids": [entry.id]}
            for text in ("Logs go to Loki.", "Metrics go to Mimr.")
        ]
    ).operations
    script.opinion.tell("repair", "correct", "It is Mimir, not Mimr.")
    script.chat.replies = ["Metrics go to Mimir."]
    home.deny(second.id, "It is Mimir, not Mimr.")
    home.approve(first.id)
    home.approve(home.redraft().drafts[0].id)
    assert contents(home.cores()) == ["Logs go to Loki.", "Metrics go to Mimir."] and not home.entries()
