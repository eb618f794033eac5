import threading
from datetime import datetime, time, timedelta
from types import SimpleNamespace

import pytest

from nightcap.api import Nightcap
from nightcap.server.jobs.background import Background, next_time

DENIAL = {"decisions": [{"op": 0, "verdict": "deny", "critique": "Too vague."}]}


def drafted(home, content):
    return home.propose([{"kind": "new_core", "content": content, "source_ids": [home.add(content).id]}]).id


@pytest.fixture
def held(script, monkeypatch):
    """The second opinion stops in mid-thought until it is let go."""
    asked, let_go, answer = threading.Event(), threading.Event(), script.opinion.answer

    def slow(*question):
        asked.set()
        let_go.wait()
        return answer(*question)

    monkeypatch.setattr(script.opinion, "answer", slow)
    yield asked, let_go
    let_go.set()


def answers_meanwhile(web):
    assert web.get("/health").json()["ok"]
    assert web.post("/short", json={"content": "Written meanwhile."}).status_code == 200
    assert web.post("/search", json={"query": "meanwhile"}).json()["hits"]


def test_a_redraft_blocks_nothing_and_then_unloads_its_model(home, web, held, script, monkeypatch, wait_for):
    (asked, let_go), unloaded = held, []
    monkeypatch.setattr(script.chat, "close", lambda: unloaded.append(True))
    first, second = drafted(home, "Lint runs first."), drafted(home, "Deploys are on Mondays.")
    assert web.post(f"/drafts/{first}/review", json=DENIAL).json()["denied"] == 1
    wait_for(asked.is_set)
    answers_meanwhile(web)
    assert web.post(f"/drafts/{second}/review", json=DENIAL).json()["denied"] == 1
    assert (web.get("/").json()["running"], home.drafts(), unloaded) == ("redraft", [], [])
    let_go.set()
    wait_for(lambda: len(unloaded) == 2)
    assert {draft.chain_id for draft in home.drafts()} == {first, second}


def test_it_sleeps_when_its_time_has_come_and_answers_meanwhile(home, start, held, wait_for):
    asked, let_go = held
    home.add("Lint runs first.")
    background = Background(home, sleep_at=time(3))
    # As after a laptop that was suspended overnight.
    background.next_sleep -= timedelta(days=3)
    web = start(background=background)
    wait_for(asked.is_set)
    answers_meanwhile(web)
    assert web.get("/").json()["running"] == "sleep"
    let_go.set()
    wait_for(lambda: not background.is_busy)
    assert len(home.drafts()) == 1 and background.next_sleep == next_time(time(3), datetime.now())


def test_the_next_sleep_is_today_or_tomorrow():
    assert next_time(time(3), datetime(2026, 12, 31, 2, 59)) == datetime(2026, 12, 31, 3)
    assert next_time(time(3), datetime(2026, 12, 31, 3)) == datetime(2027, 1, 1, 3)


def test_a_failure_in_the_child_is_told_and_the_denial_waits(wait_for, caplog):
    with Nightcap() as home:
        home.deny(drafted(home, "Lint runs first."), "Too vague.")
        background = Background(home, apart=True)
        background.redraft()
        wait_for(lambda: not background.is_busy)
        background.stop()
        assert background.failure.startswith("No model is on disk") and background.failure in caplog.text
        assert background.waiting() == 1


def test_a_redraft_that_a_stop_cut_short_is_taken_up_again(home, wait_for):
    home.deny(drafted(home, "Lint runs first."), "Too vague.")
    untouched = Background(home)
    untouched.start()
    assert not untouched.is_busy
    stopped = Background(home, apart=True)
    stopped.redraft()
    stopped.stop()
    assert home.drafts() == []
    restarted = Background(home)
    restarted.start()
    wait_for(home.drafts)
    restarted.stop()


@pytest.mark.parametrize(("code", "promised"), [(0, False), (1, False), (-15, True)])
def test_only_a_redraft_that_ended_by_itself_has_kept_its_promise(home, wait_for, monkeypatch, code, promised):
    child = SimpleNamespace(returncode=code, communicate=lambda order: (b"", b""), terminate=lambda: None)
    monkeypatch.setattr("subprocess.Popen", lambda *command, **options: child)
    home.deny(drafted(home, "Lint runs first."), "Too vague.")
    background = Background(home, apart=True)
    background.redraft()
    wait_for(lambda: not background.is_busy)
    background.stop()
    assert bool(home.workspace.ledger.meta("redraft_promised")) == promised


def test_a_stop_just_as_a_redraft_starts_keeps_the_promise(home, monkeypatch):
    home.deny(drafted(home, "Lint runs first."), "Too vague.")
    background = Background(home, apart=True)
    clear = background._wanted.clear
    monkeypatch.setattr(background._wanted, "clear", lambda: (background._stopped.set(), clear()))
    background.redraft()
    background._thread.join()
    assert home.workspace.ledger.meta("redraft_promised")
