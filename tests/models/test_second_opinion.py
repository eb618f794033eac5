"""The real encoder's fast paths held against the plain one, and that against transformers."""

import json
import math
from pathlib import Path

import numpy as np
import pytest

from nightcap.models.boundary import ANSWERS
from nightcap.models.hub.catalogue import SECOND_OPINION
from nightcap.models.judge.deberta import Kernels
from nightcap.models.judge.second_opinion import Encoder, TunedDeberta

pytestmark = pytest.mark.real_model
OLD = "The cache TTL is 60 seconds."
PAIRS = [("The cache TTL is 300 seconds.", OLD), ("The session cookie lasts a fortnight, by design.", OLD)]


def test_an_answer_depends_on_neither_its_batch_nor_what_was_asked_before():
    opinion = TunedDeberta(SECOND_OPINION.folder)
    alone = [opinion.answer("relation", [pair])[0] for pair in PAIRS]
    opinion.answer("lasting", [("A very long note. " * 60,)])
    assert np.allclose(opinion.answer("relation", PAIRS), alone, atol=1e-3)
    first, second = (ANSWERS["relation"][place] for place in np.argmax(alone, axis=1))
    assert first in ("replaces", "amends") and second == "different"


class ExactGelu(Kernels):
    def gelu(self, x):
        return x * (0.5 + 0.5 * np.vectorize(math.erf, otypes=[np.float32])(x / math.sqrt(2)))


# The shipped GELU is the approximation by tanh, which moves these logits by up to 0.02.
@pytest.mark.parametrize(("kernels", "tolerance"), [(ExactGelu, 0.001), (Kernels, 0.03)])
def test_entailment_is_what_transformers_gives(kernels, tolerance):
    """scripts/training/reference_logits.py wrote the reference."""
    reference = json.loads(Path(__file__).with_name("reference_logits.json").read_text(encoding="utf-8"))
    encoder = Encoder(SECOND_OPINION.folder, kernels())
    rows = [encoder.tokens(tuple(case["pair"])) for case in reference]
    assert rows == [case["tokens"] for case in reference]
    # The short pairs are padded to one length.
    found = [encoder.logits("entailment", encoder.pooled(batch, {}), {}) for batch in (rows[:-1], rows[-1:])]
    np.testing.assert_allclose(np.vstack(found), [case["logits"] for case in reference], atol=tolerance)
