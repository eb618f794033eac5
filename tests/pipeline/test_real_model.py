"""Every stage with the small preset. The notes here are in no training data."""

import pytest
from days import on, pending, slept

from nightcap.api import Nightcap

pytestmark = pytest.mark.real_model


@pytest.fixture(autouse=True)
def small(monkeypatch):
    monkeypatch.setenv("NIGHTCAP_MODEL", "small")


def test_triage_keeps_the_fact_and_leaves_the_chatter(home):
    notes = [
        "Opening the test folder now.",
        "Thanks, that works.",
        "hmm, same as before",
        "Billing tests need TZ=UTC or the rounding cases fail.",
    ]
    (operation,) = slept(home, *notes)
    assert operation.content == notes[-1]
    assert not home.status().last_sleep.counts.get("tokens_written")


def test_a_story_is_distilled_and_one_part_of_a_fact_is_revised(home):
    core = home.remember("Ticket scans are kept for 45 days and are stored in the `gate-scans` bucket.")
    story = (
        "The turnstile app froze twice during the matinee. I blamed the wifi and then the scanner firmware, wrongly. "
        "The turnstile app must be started with `--offline-first`, or it blocks on every lookup. Restarted all 14."
    )
    found = {op.kind: op for op in slept(home, story, "Legal wants ticket scans kept for 120 days, so I raised it.")}
    assert "`--offline-first`" in found["new_core"].content and len(found["new_core"].content) < 125
    revised = found["supersede"]
    assert revised.target_id == core.id and "45" not in revised.content
    assert "120" in revised.content and "`gate-scans`" in revised.content


def test_a_relative_date_is_resolved_for_an_event_and_not_for_a_rule(home):
    home.add("We retired the old ticket printer yesterday.", observed_at=on(10))
    home.add("The sales report always starts from today.", observed_at=on(10))
    texts = {"printer" in op.content: op.content for op in slept(home)}
    assert "2026-04-09" in texts[True] and "2026" not in texts[False]


def test_the_judge_attaches_supersedes_and_tells_look_alikes_apart(home):
    known = [
        "Use pnpm in the web app.",
        "Nightly builds run on Jenkins.",
        "Staging deploys need a manual approval.",
        "The public API allows 100 requests a minute.",
    ]
    pnpm, jenkins, approval, _ = (home.remember(text).id for text in known)
    drafted = slept(
        home,
        "Web packages are installed with pnpm.",
        "For web, pnpm is the package manager.",
        "Jenkins was shut down; nightlies moved to Buildkite.",
        "Staging deploys no longer need approval.",
        "The partner API allows 900 requests a minute.",
    )
    assert {(op.kind, op.target_id, len(op.source_ids)) for op in drafted} == {
        ("attach", pnpm, 2),
        ("supersede", jenkins, 1),
        ("supersede", approval, 1),
        ("new_core", None, 1),
    }
    assert len(set(home.graph().topics.values())) > 1


def test_wording_splits_two_facts_drops_the_diary_and_dates_the_event(home):
    home.add("We froze the v2 schema yesterday, so no columns may be added to it.", observed_at=on(10))
    texts = [
        op.content
        for op in slept(home, "Checked again today, avatars are stored in S3. Password resets expire after 20 minutes.")
    ]
    assert len(texts) == 3 and not any("Checked" in text for text in texts)
    assert any("2026-04-09" in text for text in texts)


def test_each_core_keeps_its_language(home):
    notes = [
        "Rechnungen werden immer am Monatsende über DATEV exportiert.",
        "订单服务的超时时间是45秒，配置项是 ORDER_TIMEOUT。",
    ]
    german, chinese = sorted((op.content for op in slept(home, *notes)), key=lambda text: "45" in text)
    assert "Monatsende" in german and "超时时间" in chinese and "ORDER_TIMEOUT" in chinese


def test_hints_match_by_meaning(home):
    home.brief("Mostly the office.", noise=["food and lunch arrangements"])
    drafted = slept(home, "The team orders pizza for lunch every Thursday.", "Release tags are signed with GPG.")
    assert ["GPG" in op.content for op in drafted] == [True]


def test_a_redraft_follows_the_critique(home):
    entry = home.add("On Android the map tiles are cached for 3 days, because roaming data is expensive.")
    draft = home.propose(
        [{"kind": "new_core", "content": "Map tiles are cached for 3 days.", "source_ids": [entry.id]}]
    )
    home.deny(draft.id, "You left out which platform this is about.")
    home.redraft()
    assert "Android" in pending(home)[0].content


def test_the_chat_model_votes_when_there_is_no_second_opinion():
    with Nightcap(switch_off="second-opinion") as home:
        home.remember("The cache TTL is 60 seconds.")
        slept(home, "The cache TTL is now 300 seconds.")
        assert {"triage", "judge"} <= {call.template for call in home.calls()}


def test_search_finds_by_meaning_and_by_identifier_and_not_by_nonsense(home):
    for number in range(4410, 4425):
        home.remember(f"Ticket PAY-{number} covers a refund fault.")
    vouchers = home.remember("Gift vouchers expire after 24 months.")
    assert home.search("how long is a coupon valid")[0].record.id == vouchers.id
    assert "PAY-4417" in home.search("PAY-4417")[0].record.content
    assert home.search("xqzv blorptang") == []


def test_the_demo_shows_a_supersede_a_redraft_and_a_search(cli):
    result = cli("demo")
    assert result.code == 0 and "superseded" in result.out and "attempt 2" in result.out
    answer = " ".join(result.out.partition("nightcap search")[2].split())
    assert "15 minutes" in answer and "8 seats" in answer


def test_init_tries_the_model_and_pins_it(cli, tmp_path):
    assert cli("init", "--json").json["trial_operations"] > 0
    assert 'model = "small"' in (tmp_path / "home" / "settings.toml").read_text()
    assert cli("status", "--json").json["entries"] == 0


def test_a_changed_number_supersedes_and_a_narrower_case_does_not(home):
    known = ["Uploads over 10 MB are refused.", "The audit log is kept for 30 days.", "Carts expire after 10 minutes."]
    uploads, audit, _ = (home.remember(text).id for text in known)
    notes = ["Uploads over 25 MB are refused.", "The audit log is kept for 90 days.", "Gift carts expire after 2 days."]
    drafted = slept(home, *notes)
    assert {op.sources[0].quote: op.target_id for op in drafted} == dict(
        zip(notes, (uploads, audit, None), strict=True)
    )


def test_a_count_that_is_mentioned_in_passing_is_updated(home):
    earlier = home.remember("The app supports 6 languages.")
    message = "Great, thanks. We're up to 9 supported languages now, btw. Can you look at the footer next?"
    (operation,) = slept(home, message)
    assert operation.target_id == earlier.id and "9" in operation.content and "?" not in operation.content
