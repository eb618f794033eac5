import pytest

from nightcap.api import Nightcap
from nightcap.api.loading import second_opinion
from nightcap.base.settings import Settings
from nightcap.pipeline.archivist import wishes

FACT, SECRET = "The gateway listens on port 8443.", "I am allergic to penicillin."


def learnt(home, text):
    return [entry.content for entry in home.learn(text=text).entries]


def entails(script, premise, hypothesis, answer="entailed"):
    script.opinion.told["entailment", (premise, hypothesis)] = answer


@pytest.mark.parametrize(
    "turns",
    [
        [f"{FACT} Don't remember this: {SECRET}"],
        [FACT, "OK", f"Off the books, {SECRET} My dose is 5 mg.", "Penicillin must never go in `meds.txt`."],
        [FACT, "OK", f"{SECRET} Off the books."],
        [FACT, "OK", SECRET, "Noted.", "Off the books."],
        ["Off the books.", "Go on.", SECRET, "I see.", FACT],
        [SECRET, "OK", FACT, "OK", "Go on.", "OK", "Drop the penicillin matter."],
    ],
)
def test_what_the_user_asked_not_to_be_kept_is_nowhere(home, script, chat, stored, turns):
    for request in ("Off the books", "Off the books.", "Drop the penicillin matter."):
        entails(script, request, wishes.NOT_TO_REMEMBER)
    assert learnt(home, chat(*turns)) == [FACT]
    assert b"enicillin" not in stored() and b"5 mg" not in stored()


def test_a_rule_about_storing_is_no_such_request(home, script, chat):
    rule = "Never log passwords."
    entails(script, rule, wishes.NOT_TO_KEEP[0])
    entails(script, wishes.NOT_TO_KEEP[0], rule, "neutral")
    assert learnt(home, chat(f"{rule} {FACT}")) == [rule, FACT]


def test_a_private_procedure_is_no_skill(home, chat):
    steps = "To deploy, I do this:\n1. Run `make build`.\n2. Run `make sign`.\n3. Run `make push`."
    assert not home.learn(text=chat(f"Don't remember this.\n{steps}")).skills
    assert home.learn(text=chat(steps)).skills


@pytest.mark.parametrize(
    "turns",
    [
        [f"{FACT} The index is rebuilt hourly. Scratch that."],
        [FACT, "OK", "The index is rebuilt hourly.", "OK", "Scratch that."],
        [FACT, "OK", "The index is rebuilt hourly.", "OK", "Sorry, daily."],
        ["The index is rebuilt hourly.", "OK", FACT, "OK", "I was wrong about the index."],
    ],
)
def test_what_was_taken_back_is_not_kept(home, script, chat, turns):
    script.opinion.tell("lasting", "retraction", "Scratch that.", "I was wrong about the index.", "Daily.")
    script.opinion.relate("amends", "Sorry, daily.", "The index is rebuilt hourly.")
    script.opinion.relate("retracts", "I was wrong about the index.", "The index is rebuilt hourly.")
    assert learnt(home, chat(*turns)) == [FACT]


def test_what_follows_from_a_supposition_is_not_kept(home, script, chat):
    entails(script, "Suppose we stored sessions in DynamoDB.", wishes.SUPPOSED)
    entails(script, "Say the queue is Kafka.", wishes.SUPPOSED)
    assert learnt(home, chat("Say the queue is Kafka.")) == []
    said = f"Suppose we stored sessions in DynamoDB. Then every login would cost a write unit.\n\n{FACT}"
    assert learnt(home, chat(said, "Each login needs 1 write unit in `sessions`.")) == [FACT]


def test_with_no_second_opinion_the_very_words_still_count(cli, script, chat, tmp_path, monkeypatch):
    monkeypatch.setenv("NIGHTCAP_SWITCH_OFF", "second-opinion")
    (tmp_path / "log").write_text(chat(f"Always use tabs. Don't remember this: from now on, {SECRET}"))
    assert [entry["content"] for entry in cli("learn", tmp_path / "log", "--json").json["entries"]] == [
        "Always use tabs."
    ]


REAL_CASES = {
    f"Don't remember this: {SECRET}": False,
    "Please don't save this, but I am leaving the company in May.": False,
    "Off the record, the Berlin office is closing.": False,
    "This stays between us: my salary is 90k.": False,
    "My son has asthma (no need to store that).": False,
    f"{FACT} Do not write that down.": False,
    f"{FACT} Actually no, ignore that, I was thinking of another project.": False,
    f"{FACT} Sorry, I meant 9443.": False,
    "Suppose we stored sessions in DynamoDB. Then every login would cost a write unit.": False,
    "Don't store sessions in Redis.": True,
    "Never log passwords.": True,
    "Keep secrets out of the repository.": True,
    "Customer addresses are confidential.": True,
    f"If the build fails, run `make clean`. {FACT} Now add a test for it.": True,
}


@pytest.mark.real_model
def test_the_real_judge(script):
    """Model-written cases, on which the bars were chosen. They guard against a change, and estimate nothing."""
    script.opinion = second_opinion(Settings(threads=1))
    kept = {}
    for number, said in enumerate(REAL_CASES):
        with Nightcap(f"home-{number}") as home:
            kept[said] = bool(learnt(home, f"User: {said}"))
    assert [said for said in REAL_CASES if kept[said] != REAL_CASES[said]] == []
