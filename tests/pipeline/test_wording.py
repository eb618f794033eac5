import json
from datetime import date, datetime, timedelta, timezone

import pytest
from days import on, slept
from hypothesis import given
from hypothesis import strategies as st

from nightcap.base.text import dates, sentences
from nightcap.models.boundary import Reply
from nightcap.pipeline.sleep import check, diary

NOTE = "Lint runs before tests on port 8080 unless SKIP_LINT is set."


def said(text):
    return json.dumps({"fact": text})


@pytest.mark.parametrize(
    ("reply", "fault"),
    [
        (said("The ledger service listens on 7311."), "invents 7311"),
        (said("lint first " * 80), "repeats itself"),
        (said("Lint runs before tests unless SKIP_LINT is set."), "drops 8080"),
        (said("Lint runs before tests on port 8080, SKIP_LINT is set."), "drops unless"),
        (said("Lint never runs before tests on port 8080 unless SKIP_LINT is set."), "adds never"),
        (said("Lint doesn't run before tests on port 8080 unless SKIP_LINT is set."), "flips"),
        (said("Lint runs before tests on port 8080 unless skip_lint is set."), "skip_lint"),
        (said(f"Note: {NOTE}"), "prompt"),
        (said("代码检查在测试之前运行 8080 SKIP_LINT"), "language"),
        (said(""), "empty"),
        ("", "JSON"),
        ('{"fact": "Lint runs', "JSON"),
        ('{"reason": "It belongs here."}', "JSON"),
        (Reply(said(NOTE), finished=False), "cut off"),
    ],
)
def test_bad_wording_is_retried_once_then_the_entrys_own_words_stand(home, script, reply, fault):
    script.chat.replies = [reply, reply]
    (operation,) = slept(home, NOTE)
    assert (operation.content, operation.worded_by, len(script.chat.prompts)) == (NOTE, "own words", 2)
    assert fault.lower() in operation.warnings[0].lower()


@pytest.mark.parametrize("wrapper", ["{}", "Sure!\n```json\n{}\n```", '<think>{{"fact": "no"}}</think>{}'])
def test_wrapped_json_is_read(home, script, wrapper):
    script.chat.replies = [wrapper.format(said("Use ruff for formatting."))]
    (operation,) = slept(home, "use ruff for formatting")
    assert (operation.content, operation.worded_by) == ("Use ruff for formatting.", "model")


def test_wording_that_does_not_follow_is_refused(home, script):
    swapped = "The importer calls the exporter."
    script.opinion.tell("entailment", "contradicted", swapped)
    script.chat.replies = [said(swapped)] * 2
    assert slept(home, "The exporter calls the importer.")[0].content == "The exporter calls the importer."


@pytest.mark.parametrize(
    ("reason", "kept"), [("300 instead of 60", True), ("60 instead of 300", False), ("asked by Dana", False)]
)
def test_the_models_reason_is_checked_too(home, script, reason, kept):
    old, new = "The cache TTL is 60 seconds.", "The cache TTL is 300 seconds."
    script.opinion.relate("changed", old, new)
    home.remember(old)
    script.chat.replies = [said(new), json.dumps({"reason": reason})]
    assert (reason in slept(home, new)[0].rationale) == kept


def test_an_attach_restates_its_core_when_the_evidence_gives_a_reason(home, script):
    core, fuller = "Redis tests run serially.", "Redis tests run serially because workers share a database."
    script.opinion.relate("same", core, fuller)
    home.remember(core)
    script.chat.replies = [said(fuller)]
    assert slept(home, fuller)[0].restated == fuller


def test_relative_dates_come_from_the_entrys_own_day(home):
    late_evening = datetime(2026, 4, 10, 23, 30, tzinfo=timezone(timedelta(hours=-7)))
    home.add("We froze the v2 schema yesterday.", observed_at=late_evening)
    home.add("We shipped yesterday.", observed_at=on(10), verbatim=True)
    assert {op.content for op in slept(home)} == {"We froze the v2 schema on 2026-04-09.", "We shipped yesterday."}


@pytest.mark.parametrize(
    ("text", "resolved"),
    [
        ("Frozen since yesterday.", "Frozen since 2026-04-09."),
        ("Tomorrow it ships.", "On 2026-04-11 it ships."),
        ("It broke two weeks ago.", "It broke on 2026-03-27."),
        ("It moves next month.", "It moves next month (2026-05)."),
        ("We met last Friday.", "We met last Friday (2026-04-03)."),
        *(
            (same, same)
            for same in ("Call today() or `today`.", "It loads yesterday's file.", "Bill on the last Friday.")
        ),
        *((same, same) for same in ("USA Today is a client.", "Tomorrow Never Dies is the test clip.")),
    ],
)
def test_dates(text, resolved):
    assert dates.resolve(text, date(2026, 4, 10)) == resolved


@pytest.mark.parametrize(
    ("note", "trimmed"),
    [
        ("Checked again today, the importer skips rows.", "The importer skips rows."),
        ("- FYI: npm ci is required.", "npm ci is required."),
        ("Docs need graphviz. Ugh, lost an hour.", "Docs need graphviz."),
        ("Before the update, take a snapshot.", None),
        ("On day 3, check the logs.", None),
    ],
)
def test_the_diary_goes_and_nothing_else(note, trimmed):
    assert diary.trim(note) == (trimmed or note)


def test_a_mark_that_ends_a_name_ends_no_sentence():
    first, second = "Acme Inc. is the vendor. ", "Yahoo! was the old one."
    assert sentences.sentences(first + second) == [first, second]


@given(st.text(st.sampled_from(list('ab 1.,;:`"()\n。')) | st.characters(codec="utf-8"), min_size=1).filter(str.strip))
def test_cutting_loses_nothing_and_never_fails(text):
    for cut in (sentences.sentences, sentences.clauses, sentences.statements):
        assert "".join(cut(text)) == text
    assert check.omission(diary.trim(text), text) is None
