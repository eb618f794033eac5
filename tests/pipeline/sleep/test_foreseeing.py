"""Questions that are put to the second opinion ahead of their turn save time, and change nothing."""

from contextlib import closing

import numpy as np
from days import slept

from nightcap.api import Nightcap
from nightcap.memory.store.ledger import Ledger
from nightcap.models.boundary import ANSWERS
from nightcap.pipeline.ask.asker import Asker
from nightcap.prompts.loader import Prompts

CORES = [f"Shard {name} keeps snapshots for 14 days." for name in ("red", "green", "blue")]
CHANGES = [core.replace("14", "30") for core in CORES]
AGAIN = CORES[0].replace("14", "45")


def test_each_foreseen_answer_is_found_under_its_own_question(script):
    script.opinion.tell("lasting", "plan", "b")
    script.opinion.tell("lasting", "guess", "a longer one")
    script.opinion.tell("relation", "adds", "b")
    asked = [("lasting", ("b",), []), ("relation", ("a", "b"), []), ("lasting", ("a longer one",), [])]
    with closing(Ledger(None)) as ledger:
        asker = Asker(ledger, script.chat, script.opinion, Prompts())
        asker.foresee([*asked, asked[0]])
        assert len(script.opinion.asked) == 3
        found = [ANSWERS[question][np.argmax(asker.opine(question, [(texts, [])]))] for question, texts, _ in asked]
    assert (found, len(script.opinion.asked)) == (["plan", "adds", "guess"], 3)


def test_a_night_is_the_same_with_and_without_even_if_a_fact_changes_twice(script, monkeypatch, tmp_path):
    changes = [*zip(CHANGES, CORES, strict=True), (AGAIN, CHANGES[0])]
    script.opinion.told |= {("relation", pair): "replaces" for pair in changes}

    def night(folder):
        with Nightcap(tmp_path / folder) as home:
            for core in CORES:
                home.remember(core)
            return {(op.kind, op.content, op.confidence) for op in slept(home, *CHANGES, AGAIN)}

    foreseen = night("with")
    monkeypatch.setattr(Asker, "foresee", lambda *_: None)
    assert night("without") == foreseen
    assert {(kind, text) for kind, text, _ in foreseen} == {("supersede", text) for text in (AGAIN, *CHANGES[1:])}
