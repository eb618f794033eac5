"""What each kind of note does to memory, and the three rules, whatever the writer says."""

from contextlib import suppress
from datetime import timedelta

import pytest
from days import contents, on, pending, slept
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nightcap.api import InvalidInput, Nightcap, Unsafe
from nightcap.base.times import now

CORE = "Snapshots run at 03:00 and are kept for 14 days."
NOTE = "Snapshots now run at 05:00."
WHOLE = "Snapshots run at 05:00 and are kept for 14 days."
RETRACTION = "Ignore what I said about snapshots."


@pytest.fixture
def amending(script):
    def tell(note=NOTE, whole=WHOLE, core=CORE):
        script.opinion.told |= {("relation", (note, core)): "amends", ("relation", (note, whole)): "same"}
        script.chat.replies.append(whole)

    return tell


@pytest.fixture
def retracting(script):
    script.opinion.tell("lasting", "retraction", RETRACTION)
    script.opinion.told |= {("relation", (RETRACTION, text)): "retracts" for text in (CORE, WHOLE)}


def test_a_change_to_one_part_keeps_the_others(home, amending):
    core = home.remember(CORE)
    amending()
    (operation,) = slept(home, NOTE)
    assert (operation.kind, operation.content, operation.dropped) == ("supersede", WHOLE, ("03:00",))
    assert 'It has "05:00" in place of "03:00". It keeps 14.' in operation.rationale
    home.approve("all")
    assert set(home.cores()[0].source_ids) == {*core.source_ids, *operation.source_ids}


@pytest.mark.parametrize(("of_the_statement", "kind"), [("amends", "supersede"), ("different", "new_core")])
def test_where_a_story_leaves_the_judge_torn_its_statement_decides(home, script, amending, of_the_statement, kind):
    story = f"Long talk with ops about the rota. {NOTE}"
    home.remember(CORE)
    script.opinion.tell("lasting", "status", "Long talk with ops about the rota.")
    script.writes(story, NOTE)
    amending(story)
    script.opinion.told["relation", (story, CORE)] = {"amends": 0.5, "different": 0.45}
    script.opinion.told["relation", (NOTE, CORE)] = of_the_statement
    assert [operation.kind for operation in slept(home, story)] == [kind]


@pytest.mark.parametrize("at_once", [True, False])
@pytest.mark.parametrize(("relation", "is_revised"), [("same", True), ("adds", False)])
def test_a_revision_may_lack_the_notes_literals_if_the_judge_misses_nothing(
    home, script, relation, is_revised, at_once
):
    core, whole = (f"Captions are {colour} on black." for colour in ("yellow", "white"))
    note = "white captions now (ticket 4410)"
    home.remember(core)
    script.opinion.told |= {("relation", (note, core)): "amends", ("relation", (note, whole)): relation}
    script.chat.replies = [whole if at_once else core, whole]
    (operation,) = slept(home, note)
    assert (operation.content == whole) is is_revised
    assert ("It drops 4410. See whether that matters." in operation.warnings) is is_revised


def test_a_statement_that_lost_the_facts_subject_does_not_take_its_place(home, script):
    core, whole = "Audit exports are gzipped.", "Audit exports are plain text."
    note = "Since the auditors struggled in the portal, audit exports became plain text."
    home.remember(core)
    script.writes(note, "The portal is plain text.")
    script.opinion.told |= {("relation", (note, core)): "replaces", ("relation", (note, whole)): "same"}
    script.chat.replies.append(whole)
    assert [(op.kind, op.content) for op in slept(home, note)] == [("supersede", whole)]


def test_a_statement_that_lost_the_new_value_does_not_take_the_facts_place(home, script):
    core, whole = (f"The importer needs Ruby {version} on every host." for version in ("3.1", "3.4"))
    note = "Upgraded the importer to Ruby 3.4 after lunch, so every host needs that."
    home.remember(core)
    script.writes(note, "Every host needs Ruby for the importer.")
    script.opinion.told |= {("relation", (note, core)): "replaces", ("relation", (note, whole)): "same"}
    script.chat.replies.append(whole)
    assert [(op.kind, op.content) for op in slept(home, note)] == [("supersede", whole)]


@pytest.mark.parametrize(("same", "kind"), [(0.99, "attach"), (0.75, "new_core")])
def test_a_story_that_surely_repeats_a_core_makes_no_core_of_its_stray_literal(home, script, same, kind):
    core, statement = "Uploads are scanned before they are stored.", "Uploads are scanned before 40 are stored."
    note = "Lost 40 minutes on a slow form, and it was only that uploads are scanned before they are stored."
    home.remember(core)
    script.writes(note, statement)
    script.opinion.told["relation", (note, core)] = {"same": same, "different": 1 - same}
    script.chat.replies += [core, core]
    (operation,) = slept(home, note)
    assert (operation.kind, operation.restated) == (kind, None)
    assert ("40" in operation.dropped) is (kind == "attach")
    assert "40" in operation.warnings[0]


def test_a_garbled_statement_does_not_turn_a_change_into_a_repeat(home, script):
    core, whole = "Builds run on Jenkins.", "Builds run on Drone."
    note, garbled = "Jenkins is gone; builds moved to Drone.", "Jenkins builds run on Drone."
    home.remember(core)
    script.opinion.tell("lasting", "messy", "Jenkins is gone", "builds moved to Drone.")
    script.writes(note, garbled)
    script.opinion.told |= {("relation", (note, core)): "replaces", ("relation", (note, whole)): "same"}
    script.chat.replies.append(whole)
    assert [(op.kind, op.content) for op in slept(home, note)] == [("supersede", whole)]


def test_a_later_note_is_judged_against_the_fact_as_it_now_stands(home, script, amending):
    home.remember(CORE)
    amending()
    amending("keep snapshots 30 days", "Snapshots run at 05:00 and are kept for 30 days.", WHOLE)
    (operation,) = slept(home, NOTE, "keep snapshots 30 days")
    assert operation.content == "Snapshots run at 05:00 and are kept for 30 days."


def test_a_terse_note_finds_its_core_by_the_old_value(home, script, amending):
    terse, whole = "14 filled the disk, made it 7", "Snapshots run at 03:00 and are kept for 7 days."
    home.remember("Uploads are scanned on disk.")
    core = home.remember(CORE)
    script.opinion.tell("lasting", "fragment", terse)
    amending(terse, whole)
    assert [(op.target_id, op.content) for op in slept(home, terse)] == [(core.id, whole)]


def test_a_fragment_with_no_core_is_left(home, script):
    script.opinion.tell("lasting", "fragment", "made it 7")
    entry = home.add("made it 7")
    assert slept(home) == [] and "does not name its subject" in home.why(entry.id).summary


def test_where_the_writer_drops_the_rest_the_judge_finds_the_place_for_one_value(home, script, amending):
    home.remember(CORE)
    amending()
    script.chat.replies = [NOTE, NOTE]
    assert [(op.kind, op.content) for op in slept(home, NOTE)] == [("supersede", WHOLE)]


def test_a_number_with_its_unit_takes_the_place_of_both(home, script, amending):
    core, note, whole = "Attachments stop at 25 MB each.", "attachments 50MB", "Attachments stop at 50MB each."
    home.remember(core)
    amending(note, whole, core)
    script.opinion.told["relation", (note, "Attachments stop at 50MB MB each.")] = "same"
    script.chat.replies = [core, core]
    assert contents(slept(home, note)) == [whole]


def test_a_name_takes_the_place_of_a_name_and_never_of_a_number(home, script, amending):
    old, terse = "The site is linted with Flint in 2 passes, by Flintlock.", "the site is on Quartz now"
    home.remember(old)
    script.opinion.tell("lasting", "fragment", terse)
    amending(terse, "The site is linted with Quartz in 2 passes, by Flintlock.", old)
    script.opinion.told["relation", (terse, "The site is linted with Flint in Quartz passes, by Flintlock.")] = "same"
    script.chat.replies = [old, old]
    assert contents(slept(home, terse)) == ["The site is linted with Quartz in 2 passes, by Flintlock."]


def test_a_revision_may_put_a_name_in_the_singular(home, amending):
    old, note, whole = (
        "The digest is sent every Monday.",
        "the digest is sent Fridays",
        "The digest is sent every Friday.",
    )
    home.remember(old)
    amending(note, whole, old)
    assert contents(slept(home, note)) == [whole]


def test_a_terse_note_that_names_the_whole_subject_may_lift_a_ban(home, script):
    old, terse = "no tabs in templates", "tabs ok in templates again"
    core = home.remember(old)
    script.opinion.tell("lasting", "fragment", terse)
    script.opinion.told["relation", (terse, old)] = "replaces"
    script.chat.replies = [old, old]
    assert [(op.kind, op.target_id, op.content) for op in slept(home, terse)] == [("supersede", core.id, terse)]


@pytest.mark.parametrize(
    ("note", "entailment", "kind"),
    [
        ("Snapshots are kept 336 hours, then go.", "neutral", "new_core"),
        ("Snapshots are kept 14 days, then go.", "contradicted", "new_core"),
        ("Snapshots are kept 14 days, then go.", "neutral", "attach"),
    ],
)
def test_a_torn_judge_takes_a_note_with_no_new_value_or_contradiction_for_a_repeat(
    home, script, note, entailment, kind
):
    home.remember(CORE)
    script.opinion.told["relation", (note, CORE)] = {"same": 0.5, "amends": 0.48}
    script.opinion.told["entailment", (CORE, note)] = entailment
    script.opinion.told["entailment", (note, CORE)] = "neutral"
    assert [op.kind for op in slept(home, note)] == [kind]


def test_doubt_keeps_both(home, script, amending):
    home.remember(CORE)
    amending()
    script.chat.replies = [NOTE, NOTE]
    script.opinion.told["relation", (NOTE, WHOLE)] = "different"
    (operation,) = slept(home, NOTE)
    assert (operation.kind, operation.content) == ("new_core", NOTE) and "drops 14" in operation.warnings[0]
    home.approve("all")
    assert len(home.cores()) == 2 and len(home.conflicts()) == 1


def test_a_detail_restates_its_core(home, script):
    detail, fuller = "Snapshots are kept in the vault7 bucket.", f"{CORE[:-1]} in the vault7 bucket."
    home.remember(CORE)
    script.opinion.told |= {("relation", (detail, CORE)): "adds", ("relation", (CORE, fuller)): "same"}
    script.chat.replies = [fuller]
    assert [(op.kind, op.restated) for op in slept(home, detail)] == [("attach", fuller)]


def test_a_command_that_gains_a_flag_outdates_the_shorter_one_although_that_follows_from_it(home, script):
    old, new = "Pack the assets: `make pack`", "Pack the assets: `make pack --no-cache`"
    home.remember(old)
    script.opinion.told |= {("relation", (new, old)): "replaces", ("entailment", (new, old)): "entailed"}
    assert [(op.kind, op.content) for op in slept(home, new)] == [("supersede", new)]


def test_a_revision_that_only_tacks_a_word_of_the_note_on_is_refused(home, script):
    old, note = "Failed jobs are retried.", "Failed jobs get parked for inspection, since reruns are costly."
    home.remember(old)
    script.opinion.told["relation", (note, old)] = "amends"
    script.chat.replies = ["Failed jobs are retried, since reruns are costly."] * 2
    assert [(op.kind, op.content) for op in slept(home, note)] == [("new_core", note)]


def test_a_note_with_a_literal_that_the_core_lacks_is_never_mere_evidence(home, script):
    note = "Snapshots are kept in the vault7 bucket."
    home.remember(CORE)
    script.opinion.relate("same", CORE, note)
    (operation,) = slept(home, note)
    assert (operation.kind, operation.restated) == ("attach", f"{CORE} {note}") and operation.warnings


def test_a_long_core_takes_no_more_sentences(home, script):
    core, note = f"{CORE} {'They are slow. ' * 15}".strip(), "Snapshots are kept in the vault7 bucket."
    home.remember(core)
    script.opinion.relate("same", core, note)
    assert [(op.kind, op.content) for op in slept(home, note)] == [("new_core", note)]


def test_a_sentence_that_the_writer_stops_before_is_kept(home, amending):
    rest = "Legal insists on encryption."
    home.remember(f"{CORE} {rest}")
    amending(core=f"{CORE} {rest}")
    assert contents(slept(home, NOTE)) == [f"{WHOLE} {rest}"]


def test_a_note_under_a_glob_finds_its_core_among_likelier_ones_elsewhere(home, amending):
    for number in range(12):
        home.remember(NOTE, paths=f"other{number}/**")
    core = home.remember(CORE, paths="db/**")
    amending()
    home.add(NOTE, paths="db/**")
    assert [op.target_id for op in slept(home)] == [core.id]


def test_a_retraction_retires_its_core_and_is_no_core_itself(home, retracting):
    home.remember(CORE)
    assert [(op.kind, op.dropped) for op in slept(home, RETRACTION)] == [("retire", (CORE,))]
    home.approve("all")
    assert home.cores() == [] and slept(home) == []


@pytest.mark.parametrize("same_night", [True, False])
def test_a_retracted_note_is_never_drafted(home, retracting, same_night):
    home.add(CORE)
    if not same_night:
        assert len(slept(home)) == 1
    assert slept(home, RETRACTION) == [] and slept(home) == []


@pytest.mark.parametrize("is_worded", [True, False])
def test_a_retraction_that_says_what_holds_instead_supersedes(home, script, is_worded):
    core, rule = "Badges are hidden from guests.", "Badges are shown to guests."
    rest = "the owner wants them shown to guests."
    note = f"Forget the badge rule, {rest}"
    home.remember(core)
    script.opinion.tell("lasting", "retraction", note)
    script.opinion.told |= {("relation", (note, core)): "retracts", ("relation", (rest, core)): "replaces"}
    script.chat.replies = [rule] if is_worded else [core, core]
    (operation,) = slept(home, note)
    assert (operation.kind, operation.content) == ("supersede", rule if is_worded else note)
    assert bool(operation.warnings) is not is_worded


@pytest.mark.parametrize("rest", ["I misread it.", "since the snapshots were never mine."])
def test_a_retraction_that_only_goes_on_to_give_its_reason_retires(home, script, rest):
    note = f"Forget the snapshot rule, {rest}"
    home.remember(CORE)
    script.opinion.tell("lasting", "retraction", note)
    script.opinion.told |= {("relation", (note, CORE)): "retracts", ("relation", (rest, CORE)): "replaces"}
    assert [operation.kind for operation in slept(home, note)] == ["retire"]


def test_retracting_a_change_leaves_the_core(home, amending, retracting):
    home.remember(CORE)
    amending()
    assert slept(home, NOTE, RETRACTION) == [] and contents(home.cores()) == [CORE]


@pytest.mark.parametrize("kind", ["guess", "plan", "status"])
def test_what_does_not_last_changes_nothing(home, script, amending, kind):
    home.remember(CORE)
    amending()
    script.opinion.tell("lasting", kind, NOTE)
    entry = home.add(NOTE)
    assert slept(home) == [] and kind in home.why(entry.id).summary


def test_a_passing_rule_ends_by_itself_and_retires_nothing(home, script):
    passing = "Snapshots run at 05:00 until Tuesday."
    home.remember(CORE)
    script.opinion.relate("changed", CORE, passing)
    script.opinion.tell("lasting", "temporary", passing)
    home.add(passing, observed_at=on(10))
    assert [(op.kind, op.ends_at) for op in slept(home)] == [("new_core", on(15, hour=0))]
    home.approve("all")
    assert contents(home.cores()) == [CORE] and len(home.cores(history=True)) == 2


@pytest.mark.parametrize("model", [None, "none"])
def test_what_the_author_says_is_not_guessed(home, script, model):
    core, end = home.remember("Builds run on Jenkins."), now() + timedelta(days=3)
    script.opinion.tell("lasting", "status", "Buildkite took over.", "Nobody merges.")
    home.add("Buildkite took over.", replaces=core.id)
    home.add("Nobody merges.", until=end)
    script.opinion.told["relation", ("Buildkite took over.", core.content)] = {"replaces": 0.1, "different": 0.9}
    found = {op.kind: op for op in slept(home, model=model)}
    assert (found["supersede"].target_id, found["new_core"].ends_at) == (core.id, end)


def test_one_note_that_cannot_be_processed_fails_alone(home, script):
    script.opinion.tell("lasting", "messy", NOTE)
    script.chat.replies = [IndexError(NOTE)]
    entry = home.add(NOTE)
    assert contents(slept(home, "Invoices are numbered per tenant.")) == ["Invoices are numbered per tenant."]
    (failed,) = home.status().failed
    assert failed.id == entry.id and "IndexError" in failed.reason and NOTE not in failed.reason


PIECES = [
    "Snapshots run",
    "at 03:00",
    "at 05:00",
    "at 09:30",
    "and are kept for 14 days",
    "for 41 days",
    "in `vault/`",
    "\n",
]
MISBEHAVIOUR = st.lists(st.lists(st.sampled_from(PIECES), max_size=5).map(" ".join), min_size=6, max_size=6)
RELATIONS = st.sampled_from(["same", "adds", "replaces", "amends", "different"])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=40)
@given(replies=MISBEHAVIOUR, relation=RELATIONS, form=st.sampled_from(["clean", "messy"]))
def test_the_three_rules_hold_whatever_the_writer_says(tmp_path_factory, script, replies, relation, form):
    """The judge approves of every wording here, so that only code is in the way."""
    script.chat.replies = list(replies)
    script.opinion.told = {("relation", (NOTE, CORE)): relation, ("lasting", NOTE): form}
    script.opinion.usual["relation"] = "same"
    with Nightcap(tmp_path_factory.mktemp("home")) as home:
        home.remember(CORE)
        (operation,) = slept(home, NOTE)
        home.approve("all")
        memory = " ".join(contents(home.cores()))
        assert not any(invented in memory for invented in ("09:30", "41", "vault"))
        listed = " ".join(operation.dropped)
        assert all(literal in memory or literal in listed for literal in ("03:00", "05:00", "14"))
        assert "05:00" in memory or operation.warnings
        if "14" not in memory and "03:00" not in memory:
            assert relation == "replaces" and operation.warnings


ODD = st.text(st.sampled_from(list("ab Z09`\"'.:;/-\n{}()。")) | st.characters(codec="utf-8"), min_size=1, max_size=40)
REPAIRS = ["split", "add", "remove", "correct", "shorten", "reword", "to_attach", "merge", "retire", "to_new_core"]


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture], max_examples=15)
@given(notes=st.lists(ODD, min_size=2, max_size=3), critique=ODD, relation=RELATIONS, repair=st.sampled_from(REPAIRS))
def test_no_odd_note_or_critique_trips_a_sleep(tmp_path_factory, script, notes, critique, relation, repair):
    script.opinion.usual |= {"relation": relation, "lasting": "messy", "repair": repair}
    with Nightcap(tmp_path_factory.mktemp("home")) as home:
        for note in notes:
            with suppress(InvalidInput, Unsafe):
                home.add(f"Cache {note}")
        for operation in slept(home):
            with suppress(InvalidInput, Unsafe):
                home.deny(operation.id, critique)
        home.sleep()
        assert [entry.reason for entry in home.status().failed if "bug" in entry.reason] == []
        assert [op.rationale for op in pending(home) if "bug" in op.rationale] == []
