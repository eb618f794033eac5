"""What a search finds, how it is narrowed, and what a hit says of itself."""

from datetime import UTC, datetime

import pytest
from home_checks import files_holding

from nightcap.api import InvalidInput, Nightcap, loading
from nightcap.memory.records import conflicts
from nightcap.models.embedder import MiniLM

SIXTY, NINETY, TEN = (f"The cache lives {seconds} s." for seconds in (60, 90, 10))


def day(number):
    return datetime(2025, 3, number, 12, tzinfo=UTC)


def found(home, query, **how):
    return [hit.record.content for hit in home.search(query, **how)]


@pytest.fixture
def noted(home, propose, approved):
    """A note of that day, approved today."""

    def approve(content, number, kind="new_core", target=None, **more):
        entry = home.add(content, observed_at=day(number), **more)
        return approved(propose(content, kind, sources=[entry], target=target))

    return approve


@pytest.mark.parametrize("by_meaning", [True, False])
def test_as_of_finds_what_held_then(home, noted, by_meaning, monkeypatch):
    monkeypatch.setattr(home.workspace.embedder, "knows_meaning", by_meaning)
    first = noted(SIXTY, 2)
    noted("It is still a minute.", 8, "attach", first)
    noted(TEN, 20, "supersede", noted(NINETY, 10, "supersede", first))
    held = [found(home, "cache", as_of=day(number)) for number in (1, 3, 10, 19, 21)]
    assert held == [[], [SIXTY], [NINETY], [NINETY], [TEN]]
    assert sorted(found(home, "cache", as_of=day(11), history=True)) == [SIXTY, NINETY]


def test_as_of_knows_of_ends_and_retractions(home, noted):
    home.promote(home.add("The cache is frozen.", observed_at=day(2), until=day(6)).id)
    noted("Forget that.", 9, "retire", noted(SIXTY, 4))
    assert [len(found(home, "cache", as_of=day(number))) for number in (3, 5, 7, 10)] == [1, 2, 1, 0]


def test_an_entry_that_has_ended_is_history(home):
    home.add("The cache is frozen.", until=day(6))
    assert (found(home, "cache"), len(found(home, "cache", history=True))) == ([], 1)


def test_times_and_topics_narrow_before_the_limit(home, noted, cli):
    for number in range(45):
        home.add(f"The cache {number}.")
    core = noted("A long and roundabout remark that mentions the cache just once.", 2)
    noted("Seen again.", 20, "attach", core, topic="Größe")
    for only in (["--until", "2025-03-02"], ["--since", "2025-03-19", "--until", "4w"], ["--topic", "GRÖSSE"]):
        assert [hit["id"] for hit in cli("search", "cache", *only, "--json").json] == [core.id]
    assert found(home, "cache", since=day(3), until=day(19)) == found(home, "cache", topic="other") == []
    assert core.content not in found(home, "cache roundabout", since=day(21))
    with pytest.raises(InvalidInput, match="later than"):
        home.search("cache", since=day(3), until=day(2))
    assert "not a time" in cli("search", "cache", "--as-of", "then").err


def test_a_hit_says_what_speaks_against_it(home, noted, cli):
    old, new = noted(SIXTY, 2), home.remember(NINETY)
    conflicts.flag(home.workspace.ledger, old.id, new.id, 0.5)
    entry = home.add("The cache is warm.")
    hits = {hit.record.id: hit for hit in home.search("cache")}
    assert (hits[old.id].conflicts_with, hits[new.id].conflicts_with) == ((new.id,), (old.id,))
    assert (hits[new.id].age_days, hits[old.id].age_days) == (0, (datetime.now(UTC) - day(2)).days)
    assert [hits[record.id].unreviewed for record in (old, new, entry)] == [False, False, True]
    assert "conflict" in cli("search", "cache").out
    home.resolve(home.conflicts()[0].id, "both")
    assert not any(hit.conflicts_with for hit in home.search("cache"))


def test_what_only_a_setting_approved_is_unreviewed(script):
    with Nightcap(auto_approve="all") as home:
        home.add("Billing tests need TZ=UTC.")
        home.sleep()
        assert [(hit.tier, hit.unreviewed) for hit in home.search("billing")] == [("long", True)]


def test_a_core_is_found_through_its_evidence_until_that_is_purged(home, noted):
    core = noted("Run `make proto` first.", 2)
    noted("Stubs were stale again, so compiling broke.", 3, "attach", core)
    assert found(home, "stale stubs") == [core.content]
    entry_id, vector = home.workspace.ledger.all("SELECT entry_id, vector FROM evidence_vectors")[0]
    home.forget(entry_id)
    assert found(home, "stale stubs") == []
    home.purge()
    assert files_holding(home.home, vector) == []


@pytest.mark.parametrize("query", ["parser", "parsers", "HttpParser", "xml http", "XMLHttpParser", "fetchUser"])
def test_a_part_of_a_name_finds_it(home, query):
    core = home.remember("Wrap XMLHttpParser in `fetch_user`.")
    home.remember("The SparseRegistry is read-only.")
    assert home.memories(query) == [core] and found(home, query) == [core.content]
    assert home.memories("arse") == []


def test_a_script_that_the_embedder_cannot_read_is_searched_by_terms(home, monkeypatch):
    monkeypatch.setattr(home.workspace.embedder, "reads", MiniLM(home.home, 1).reads)
    for text in ("缓存的过期时间是六十秒。", "我们今天开始使用新的数据库。"):
        home.remember(text)
    assert found(home, "今天天气怎么样") == []
    assert found(home, "缓存多久过期") == ["缓存的过期时间是六十秒。"]


def test_a_missing_multilingual_embedder_is_named_and_stops_nothing(caplog):
    with Nightcap(embedder="multilingual") as home:
        home.remember(SIXTY)
        assert found(home, "cache") == [SIXTY] and "models pull multilingual" in caplog.text


@pytest.mark.real_model
def test_with_the_real_embedder(home):
    for text in ("X-ray uploads are limited to 220 MB.", "Deploys are on Tuesdays.", "缓存的过期时间是六十秒。"):
        home.remember(text)
    assert "X-ray" in found(home, "biggest radiograph we accept")[0]
    assert found(home, "我想吃北京烤鸭") == found(home, "recipe for banana bread") == []
    assert "Tuesdays" in home.context(for_text="Can we deploy this today?").text
    assert home.context(for_text="Write a haiku about autumn.").text == ""


@pytest.mark.real_model
def test_numpy_and_the_runtime_give_the_same_vectors(home):
    texts = [SIXTY, "Größe", "word " * 400]
    few = loading.embedder(home.workspace.settings).embed(texts)
    many = loading.embedder(home.workspace.settings).embed(texts + [""] * 20)
    assert (few * many[:3]).sum(axis=1) == pytest.approx(1, abs=1e-4)
