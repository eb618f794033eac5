import json
from datetime import datetime, timedelta, timezone

import pytest
from days import contents, on, slept

from nightcap.api import Nightcap
from nightcap.models.boundary import Reply
from nightcap.models.hub.catalogue import SMALL
from nightcap.pipeline.sleep.distil import AN_EVENT

FACT = "Lint runs before tests on port 8080 unless SKIP_LINT is set."
STORY = "Found this after 3 tries."
LESSON = f"Turns out: {FACT}"
NOTE = f"{STORY} {LESSON}"


@pytest.fixture(autouse=True)
def the_story_is_no_fact(script):
    script.opinion.tell("lasting", "status", STORY)
    script.opinion.tell("lasting", "messy", LESSON)


@pytest.fixture
def smallest(script):
    script.chat.name = SMALL.name


def test_a_clean_statement_is_copied_with_no_call_to_the_writer(home, script):
    notes = ["Type hints are optional in samples/.", 'Lint: `tox -e lint -- "src"`', "数据库里禁止使用外键。"]
    assert sorted(contents(slept(home, *notes))) == sorted(notes)
    assert not script.chat.prompts


def test_a_lesson_that_is_a_clean_sentence_is_copied_with_no_call_to_the_smallest_writer(home, script, smallest):
    story = "Lint failed 3 times today."
    script.opinion.tell("lasting", "status", story)
    script.writes(f"{story} {FACT}", FACT)
    (operation,) = slept(home, f"{story} {FACT}")
    assert (operation.content, operation.dropped, script.chat.prompts) == (FACT, ("3",), [])


def test_a_clean_sentence_with_no_word_of_the_opening_is_given_its_subject_by_the_writer(home, script, smallest):
    story, rule, whole = "The kiosk froze again.", "Flush after each write.", "The kiosk must flush after each write."
    script.opinion.tell("lasting", "status", story)
    script.writes(f"{story} {rule}", whole)
    script.opinion.told["relation", (f"{story} {rule}", rule)] = "same"
    assert contents(slept(home, f"{story} {rule}")) == [whole]


def test_a_clean_sentence_with_no_word_of_the_one_before_is_given_its_subject_too(home, script, smallest):
    story, rule = ("Writes were lost again.", "The kiosk was at fault."), "It must flush its writes."
    note, whole = " ".join([*story, rule]), "The kiosk must flush its writes."
    script.opinion.tell("lasting", "status", *story)
    script.writes(note, whole)
    script.opinion.told["relation", (note, rule)] = "same"
    assert contents(slept(home, note)) == [whole]


def test_a_clean_sentence_that_lacks_what_the_story_names_in_code_is_given_its_subject(home, script, smallest):
    story, rule = "The `till-feed` queue backed up.", "That queue needs two consumers."
    note, whole = f"{story} {rule}", "The `till-feed` queue needs two consumers."
    script.opinion.tell("lasting", "status", story)
    script.writes(note, whole)
    script.opinion.told["relation", (note, rule)] = "same"
    assert contents(slept(home, note)) == [whole]


@pytest.mark.parametrize("is_sound", [True, False])
def test_any_other_writer_is_asked_first_and_the_lesson_stands_if_it_fails(home, script, is_sound):
    story, rule = "The kiosk lost writes.", "Writes are flushed at once."
    note, whole = f"{story} {rule}", "Kiosk writes are flushed at once."
    script.opinion.tell("lasting", "status", story)
    script.writes(note, whole)
    script.opinion.told["relation", (note, rule)] = "same"
    script.chat.replies = [whole] if is_sound else ["Writes are flushed every 9 s."] * 2
    (operation,) = slept(home, note)
    assert (operation.content, not operation.warnings) == (whole if is_sound else rule, is_sound)


def test_a_value_from_a_lasting_sentence_may_go_only_if_the_judge_is_sure(home, script):
    first, second = "Moved the game to engine 4.5.", "Everyone needs that editor."
    note, vague, exact = f"{first} {second}", "Everyone needs the game editor.", "Everyone needs editor 4.5."
    script.opinion.tell("lasting", "messy", first, second)
    script.writes(note, vague)
    script.writes(note, exact)
    script.opinion.told["relation", (note, vague)] = {"same": 0.55, "adds": 0.4}
    assert contents(slept(home, note)) == [exact]


def test_an_edited_template_sees_every_story(home, script, smallest, tmp_path):
    home.copy_templates(tmp_path / "own", "word")
    script.opinion.tell("lasting", "status", "Lint failed today.")
    script.writes(f"Lint failed today. {FACT}", FACT)
    home.add(f"Lint failed today. {FACT}")
    home.sleep(prompts=tmp_path / "own")
    assert len(script.chat.prompts) == 1


def test_a_clean_statement_is_not_lost_to_a_remark_on_it(home, script):
    fact, remark = "Exports are gzipped.", "The level is set in export.toml."
    script.writes(f"{fact} {remark}", remark)
    assert contents(slept(home, f"{fact} {remark}")) == [f"{fact} {remark}"]


def test_several_facts_that_the_writer_fails_on_are_taken_one_by_one(home, script):
    facts = ["Avatars go to S3.", "Resets expire after 20 minutes."]
    note = f"{facts[0]} {STORY} {facts[1]}"
    script.opinion.tell("lasting", "several", note)
    script.chat.replies = ["", ""]
    assert sorted(contents(slept(home, note))) == facts


def test_a_story_is_kept_whole_if_its_lesson_alone_would_name_no_subject(home, script):
    note, lesson = "The label printer hung again. It needs flow control.", "It needs flow control."
    script.opinion.tell("lasting", "status", "The label printer hung again.")
    script.opinion.tell("lasting", "fragment", lesson)
    script.writes(note, lesson)
    (operation,) = slept(home, note)
    assert operation.content == note and "names no subject" in operation.warnings[0]


def test_lasting_sentences_on_one_subject_stay_together(home, script):
    note = "The cache lives in var/cache. The cache is cleared weekly. That cache needs no backup."
    script.opinion.tell("lasting", "several", note)
    script.opinion.tell("lasting", "fragment", "That cache needs no backup.")
    assert contents(slept(home, note)) == [note] and not script.chat.prompts


def test_an_incident_is_not_given_as_the_reason(home, script):
    script.writes(NOTE, f"{FACT[:-1]}, because it was found after 3 tries.")
    script.opinion.told["relation", (NOTE, FACT)] = "same"
    assert contents(slept(home, NOTE)) == [FACT]


def test_a_wording_that_keeps_only_the_consequence_is_told_the_value(home, script):
    note, whole = "Raised the pool to 40 so that imports finish overnight.", "The pool is 40, so imports finish."
    script.writes(note, "Imports finish overnight.")
    script.writes(note, whole)
    assert contents(slept(home, note)) == [whole]


def test_a_sentence_picked_from_a_story_is_less_sure_than_a_clean_note(home, script):
    script.writes(f"{STORY} {FACT}", FACT)
    picked, clean = sorted(slept(home, f"{STORY} {FACT}", "Avatars go to S3."), key=lambda op: op.content != FACT)
    assert picked.confidence < 0.9 < clean.confidence


def test_a_copy_of_the_story_is_tried_again_on_what_lasts(home, script):
    note = f"{NOTE} {STORY}"
    script.writes(note, note)
    script.writes(note, FACT)
    assert contents(slept(home, note)) == [FACT]


def test_a_reason_stays_with_its_fact(home, script):
    note, lines = "So exports are gzipped, as the link is slow.", ["Exports are gzipped.", "The link is slow."]
    script.writes(note, *lines)
    script.opinion.tell("lasting", "messy", note)
    assert contents(slept(home, note)) == [" ".join(lines)]


def test_a_story_becomes_its_lesson_and_what_it_drops_is_listed(home, script):
    script.writes(NOTE, FACT)
    (operation,) = slept(home, NOTE)
    assert (operation.content, operation.worded_by, operation.dropped) == (
        FACT,
        "model",
        ("Found this after 3 tries.",),
    )


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        ("Lint runs before tests on port 7311.", "invents 7311"),
        ("lint first " * 80, "repeats itself"),
        ("Lint runs before tests unless SKIP_LINT is set.", "drops 8080"),
        ("Lint runs before tests on port 8080 unless skip_lint is set.", "skip_lint"),
        (f"Note: {FACT}", "prompt"),
        ("代码检查在测试之前运行 8080 SKIP_LINT", "language"),
        ("Kiosks send their logs to a server.", "too little to do"),
        ("", "empty"),
        ('{"fact": "Lint runs', "prompt"),
        (Reply(FACT, finished=False), "cut off"),
    ],
)
def test_bad_wording_is_retried_once_then_the_entrys_own_words_stand(home, script, reply, fault):
    script.opinion.tell("lasting", "messy", NOTE)
    script.chat.replies = [reply, reply]
    (operation,) = slept(home, NOTE)
    assert (operation.content, operation.worded_by, len(script.chat.prompts)) == (NOTE, "own words", 2)
    assert fault in operation.warnings[0]


def test_the_second_try_is_told_what_to_keep(home, script):
    script.chat.replies = ["Lint runs before tests unless SKIP_LINT is set."]
    script.writes(NOTE, FACT)
    assert contents(slept(home, NOTE)) == [FACT]
    assert "Keep: 8080" in script.chat.prompts[1][-1][1]


@pytest.mark.parametrize("wrapper", ["{}", "Sure!\n```json\n{}\n```", '<think>{{"fact": "no"}}</think>{}'])
def test_the_json_that_an_earlier_template_asks_for_is_read(home, script, wrapper):
    script.writes(NOTE, FACT)
    script.chat.replies = [wrapper.format(json.dumps({"fact": FACT}))]
    assert contents(slept(home, NOTE)) == [FACT]


def test_wording_that_does_not_follow_is_refused(home, script):
    note, swapped = "Turns out the exporter calls the importer.", "The importer calls the exporter."
    script.writes(note, swapped)
    script.chat.replies *= 2
    script.opinion.tell("entailment", "contradicted", swapped)
    assert contents(slept(home, note)) == [note]


def test_a_fact_that_the_writer_passes_over_keeps_its_own_words(home, script):
    facts = ["Avatars go to S3.", "Resets expire after 20 minutes.", "Invoices are rendered by WeasyPrint."]
    script.writes(" ".join(facts), *facts[:2])
    assert sorted(contents(slept(home, " ".join(facts)))) == sorted(facts)


def test_a_relative_date_comes_from_the_entrys_own_day(home):
    late_evening = datetime(2026, 4, 10, 23, 30, tzinfo=timezone(timedelta(hours=-7)))
    home.add("We froze the schema yesterday.", observed_at=late_evening)
    home.add("We shipped yesterday.", observed_at=on(10), verbatim=True)
    assert set(contents(slept(home))) == {"We froze the schema yesterday (2026-04-09).", "We shipped yesterday."}


def test_a_relative_date_in_a_rule_is_left_alone(home, script):
    script.opinion.tell("entailment", "neutral", AN_EVENT)
    assert contents(slept(home, "Reports start from today.")) == ["Reports start from today."]


@pytest.mark.parametrize(("reason", "kept"), [("the cache TTL was raised", True), ("asked for by Dana", False)])
def test_the_models_reason_is_checked_too(script, reason, kept):
    with Nightcap(explain_all=True) as home:
        script.chat.replies = [json.dumps({"reason": reason})]
        assert (reason in slept(home, "The cache TTL is 300 seconds.")[0].rationale) == kept
