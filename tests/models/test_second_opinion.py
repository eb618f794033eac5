"""The real encoder, in 8 bits, held against transformers in float32."""

import json
from pathlib import Path

import numpy as np
import pytest
from safetensors.numpy import load_file

from nightcap.models.boundary import ANSWERS
from nightcap.models.hub.catalogue import SECOND_OPINION
from nightcap.models.judge.deberta import Deberta
from nightcap.models.judge.second_opinion import ADAPTERS, TunedDeberta
from nightcap.models.judge.tokens import Tokens

pytestmark = pytest.mark.real_model
OLD = "The cache TTL is 60 seconds."
PAIRS = [("The cache TTL is 300 seconds.", OLD), ("The session cookie lasts a fortnight, by design.", OLD)]
# scripts/training/reference_logits.py wrote it.
REFERENCE = json.loads(Path(__file__).with_name("reference_logits.json").read_text(encoding="utf-8"))


def chances(logits):
    return np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))


def test_an_answer_depends_on_neither_its_batch_nor_what_was_asked_before():
    opinion = TunedDeberta(SECOND_OPINION.folder)
    alone = [opinion.answer("relation", [pair])[0] for pair in PAIRS]
    opinion.answer("lasting", [("A very long note. " * 60,), ("",)])
    assert opinion.answer("relation", PAIRS) == alone
    first, second = (ANSWERS["relation"][place] for place in np.argmax(alone, axis=1))
    assert first in ("replaces", "amends") and second == "different"


def test_the_tokens_are_what_transformers_gives():
    tokens = Tokens(SECOND_OPINION.folder)
    assert [tokens.of(tuple(case["pair"])) for case in REFERENCE] == [case["tokens"] for case in REFERENCE]


def test_entailment_is_close_to_what_transformers_gives():
    network = Deberta(SECOND_OPINION.folder, 1)
    found = np.array([network.read(tuple(case["pair"]), network.joined({})).entailment for case in REFERENCE])
    expected = np.array([case["logits"] for case in REFERENCE])
    # Rounding moves a logit by about 0.04, and differently on each kind of processor.
    np.testing.assert_allclose(found, expected, atol=0.2)
    np.testing.assert_allclose(chances(found), chances(expected), atol=0.05)


def test_an_adapter_may_have_any_rank_on_any_projection():
    network = Deberta(SECOND_OPINION.folder, 1)
    plain = network.read(PAIRS[0], network.joined({})).mean
    shipped = {name: values.astype(np.float32) for name, values in load_file(ADAPTERS / "notes.safetensors").items()}
    assert {name for name in shipped if name.startswith("deberta.")} <= set(network.joined({}))
    assert len(network.joined({})) == 12 * 6 * 2

    random = np.random.default_rng(0)
    for rank, name in ((3, "0.attention.self.key_proj"), (16, "11.attention.output.dense")):
        down, up = random.standard_normal((2, 768, rank), np.float32) / 2
        adapter = {f"deberta.encoder.layer.{name}.down": down, f"deberta.encoder.layer.{name}.up": up.T}
        assert abs(network.read(PAIRS[0], network.joined(adapter)).mean - plain).max() > 0.1
