import os

import pytest
from days import pending
from llama_server import PROGRAM, running_llama_server

from nightcap.api import ModelError, runs, sample
from nightcap.models.chat import remote

pytestmark = [
    pytest.mark.real_model,
    pytest.mark.skipif(not PROGRAM and not os.environ.get("CI"), reason="needs llama-server"),
]
OPTIONS = ("--ctx-size", "4096", "--parallel", "2")


def test_a_server_that_dies_in_mid_sleep_loses_nothing(home, monkeypatch, tmp_path):
    monkeypatch.setattr(remote, "RETRY_WAITS", (0.01,))
    monkeypatch.setattr(runs, "SHORT_SAMPLE", 12)
    monkeypatch.setattr(runs.calibrate, "cache_folder", lambda: tmp_path)
    monkeypatch.setenv("NIGHTCAP_REMOTE_REQUESTS", "2")
    sample.write_day(home, 0)
    # Entries are read eight at a time, and this one comes after the kill.
    home.add("Ugh, checked again this morning and yes, the box office opens at 11:00 on Sundays.", scope="global")
    with running_llama_server(*OPTIONS) as (process, url), pytest.raises(ModelError, match="next sleep resumes"):
        home.sleep(url, progress=lambda step, done, total: step == "reading" and done and process.kill())
    answered = {call.id: call.created_at for call in home.calls() if call.template == "word"}
    assert answered and not pending(home) and len(home.entries()) == len(sample.DAYS[0]) + 2
    assert list(tmp_path.glob("calibration/*.json")), "a model with no weights is calibrated at first use"

    with running_llama_server(*OPTIONS) as (_, url):
        assert home.sleep(url).sleep.status == "done"
    assert any(op.worded_by == "model" and "11:00" in op.content for op in pending(home))
    assert not answered.keys() & {call.id for call in home.calls()}
