"""The real encoder's fast paths, held against the plain one."""

import numpy as np
import pytest

from nightcap.models.hub.catalogue import SECOND_OPINION
from nightcap.models.judge.second_opinion import TunedDeberta

pytestmark = pytest.mark.real_model
OLD = "The cache TTL is 60 seconds."
PAIRS = [("The cache TTL is 300 seconds.", OLD), ("The session cookie lasts a fortnight, by design.", OLD)]


def test_an_answer_depends_on_neither_its_batch_nor_what_was_asked_before():
    opinion = TunedDeberta(SECOND_OPINION.folder)
    alone = [opinion.answer("relation", [pair])[0] for pair in PAIRS]
    opinion.answer("lasting", [("A very long note. " * 60,)])
    assert np.allclose(opinion.answer("relation", PAIRS), alone, atol=1e-3)
    assert np.argmax(alone, axis=1).tolist() == [1, 2]
