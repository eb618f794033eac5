import json
from random import Random

import pytest
from days import contents, pending, slept
from scripted import SharedWords

from nightcap.api import Nightcap, Refused
from nightcap.pipeline.tuning import labelled, scoring
from nightcap.pipeline.tuning.fit import fit, reliability

SIXTY, FIVE = "The cache TTL is 60 seconds.", "The cache TTL is 300 seconds."


def test_a_fit_follows_the_telling_signal_and_its_chances_hold():
    chance = Random(0)
    samples = []
    for _ in range(2000):
        x = chance.gauss(0, 2)
        samples.append(({"telling": x, "noise": chance.random()}, "yes" if x + chance.gauss(0, 1) > 0 else "no"))
    regression = fit(samples, ["yes", "no"])
    assert regression.slopes["telling"][0] > 5 * abs(regression.slopes["noise"][0]) / 2
    found = [(regression.chances(signals), answer) for signals, answer in samples]
    bands = reliability([(max(c.values()), c[answer] > 0.5) for c, answer in found])
    assert all(abs(band.confidence - band.accuracy) < 0.07 for band in bands)


@pytest.mark.parametrize("kind", ["projects", "pairs", "notes", "faithful"])
def test_the_labelled_set_is_marked_and_split_by_project(kind):
    parts = [{row["project"] for row in labelled.rows(kind, part)} for part in ("train", "calibrate", "test")]
    assert all(parts) and sum(map(len, parts)) == len(set().union(*parts))
    assert {row["labels"] for row in labelled.rows(kind)} == {"model-labelled"}


def test_calibration_lets_a_strong_model_lead_and_resumes(home, script, monkeypatch):
    truth = {}
    for part in ("calibrate", "test"):
        truth |= {f"Old: {p.earlier}\nNew: {p.later}": p.relation for p in labelled.pairs(part, SharedWords())}
    choose = script.chat.choose

    def knowing(messages, options, fixed):
        script.chat.votes = [truth.get(messages[-1][1], {})]
        return choose(messages, options)

    monkeypatch.setattr(script.chat, "choose", knowing)
    relation = home.calibrate(sample=150).questions[0]
    assert relation.accuracy == 1 and relation.by_signals["words+opinion"] < 0.9 and relation.asks_model > 0.5
    script.chat.prompts.clear()
    home.calibrate(sample=150)
    assert not script.chat.prompts


def test_weights_from_reviews_need_enough_verdicts_and_stay_in_the_home(home, script):
    with pytest.raises(Refused, match="at least"):
        home.calibrate(from_reviews=True)
    for operation in slept(
        home, *(f"Maybe today rack{n} hums?" for n in range(12)), *(f"Rack{n} must use 230 volts." for n in range(12))
    ):
        (home.reject if "Maybe" in operation.content else home.approve)(operation.id)
    report = home.calibrate(from_reviews=True, sample=60)
    assert report.kept and list(home.home.glob("calibration/*.json"))


def test_a_replay_sees_memory_as_it_was_and_changes_nothing(home, script, tmp_path):
    script.opinion.relate("changed", SIXTY, FIVE)
    script.opinion.tell("lasting", "messy", FIVE)
    script.opinion.relate("same", FIVE, "Cache TTL is 300 seconds.")
    home.remember(SIXTY)
    (operation,) = slept(home, FIVE)
    home.approve("all")
    before = list(home.workspace.ledger.connection.iterdump())
    assert [d.change for d in home.replay(operation.draft_id).differences] == ["same"]
    (tmp_path / "word.jinja").write_text("Note: {{ notes[0] | replace('The c', 'C') }}")
    (difference,) = home.replay(operation.draft_id, prompts=tmp_path).differences
    assert (difference.change, difference.after.content) == ("reworded", "Cache TTL is 300 seconds.")
    assert list(home.workspace.ledger.connection.iterdump()) == before


def test_a_redraft_can_be_replayed(home, script):
    script.opinion.tell("repair", "to_verbatim", "Exact words.")
    home.deny(slept(home, SIXTY)[0].id, "Exact words.")
    (draft,) = home.redraft().drafts
    home.approve("all")
    assert [d.change for d in home.replay(draft.id).differences] == ["same"]


def test_eval_and_stats_on_the_users_verdicts(home, script, cli):
    kept, dropped = slept(home, SIXTY, "Lunch was good.")
    home.approve(kept.id)
    home.reject(dropped.id)
    assert [(s["model"], s["reviewed"], s["rate"]) for s in cli("stats", "--json").json] == [("scripted", 2, 0.5)]
    assert home.evaluate(on="verdicts").score == 0.5
    script.opinion.tell("lasting", "chatter", "Lunch was good.")
    assert cli("eval", "--on", "verdicts", "--json").json["score"] == 1


def test_eval_on_scenarios_rewards_a_better_judge(home, script):
    keeping_all = home.evaluate(first=1)
    notes = labelled.notes_of(labelled.rows("projects", "test")[0])
    script.opinion.tell("lasting", "chatter", *(note["content"] for note in notes if not note["fact"]))
    better = home.evaluate(first=1)
    assert keeping_all.score < better.score and better.low < better.score < better.high


def test_eval_holds_whole_operations_against_their_confidence(home):
    """This judge calls every note a new fact, and is 99% sure of it."""
    band = home.evaluate(on="realistic", first=1).reliability[-1]
    assert band.confidence > 0.97 and 0.2 < band.accuracy < 0.7


def test_eval_on_statements_faults_a_sleep_that_only_copies(home):
    done = home.evaluate(on="statements", first=5)
    assert [grade for grade, _ in done.grades] == ["wrong_partial"] * 5


def test_the_tangled_cases_pass_their_references_and_fault_a_sleep_that_only_copies(home):
    cases = labelled.rows("tangled")
    assert len(cases) == 100
    assert all(scoring.says_what_it_should(case, case["reference"]) for case in cases)
    assert [grade for grade, _ in home.evaluate(on="tangled", first=3).grades] == [
        f"wrong_{case['kind']}" for case in cases[:3]
    ]


def test_the_templates_say_which_of_them_are_used(script, cli, monkeypatch):
    monkeypatch.setenv("NIGHTCAP_MODEL", "small")
    cli("prompts", "copy", "word", "judge", "--to", "mine")
    assert cli("prompts", "check", "mine", "--json").json["unused"] == ["judge"]
    assert "never uses judge" in cli("prompts", "check", "mine").out
    monkeypatch.setenv("NIGHTCAP_SWITCH_OFF", "second-opinion")
    assert cli("prompts", "check", "mine", "--json").json["unused"] == []


def test_calls_are_recorded_and_expire(script):
    script.opinion.usual["lasting"] = "messy"
    with Nightcap() as home:
        slept(home, SIXTY)
        (call,) = (call for call in home.calls() if call.template == "word")
        assert SIXTY in call.prompt and json.loads(call.reply)["finished"] and call.tokens_written and call.version
    with Nightcap(call_days=0) as home:
        home.sleep()
        assert home.calls() == [] and contents(pending(home)) == [SIXTY]


def test_prompts_are_copied_checked_and_adopted(script, cli, tmp_path):
    assert cli("prompts", "copy", "word", "--to", "mine").code == 0
    assert cli("prompts", "copy", "word", "--to", "mine").code == 1
    assert cli("prompts", "adopt", "mine").code == 0
    assert [t["name"] for t in cli("prompts", "list", "--json").json if t["overridden"]] == ["word"]
    (tmp_path / "mine" / "word.jinja").write_text("\n\n{{ oops }}")
    assert all("word.jinja, line 3" in cli(*command).err for command in (["prompts", "check"], ["sleep"]))
