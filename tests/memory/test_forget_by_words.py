import io

import pytest
from home_checks import files_holding

from nightcap.api import Refused
from nightcap.memory.records import entries
from nightcap.memory.records.entries import Note


def listed(cli):
    return [row["content"] for row in cli("list", "--json").json]


def test_words_that_one_memory_has_forget_it_with_no_model_and_no_reason(cli):
    cli("remember", "Use pnpm in the web app.")
    cli("remember", "Use cargo in the agent.")
    assert cli("forget", "web", "PNPM", "--now").code == 0
    assert listed(cli) == ["Use cargo in the agent."]
    assert {stone["reason"] for stone in cli("tombstones", "--json").json} == {"Forgotten on request."}


def test_words_that_several_have_are_refused_and_the_memories_listed(cli):
    made = [cli("remember", text, "--json").json["id"] for text in ("Use pnpm.", "Use pnpm in the web app.")]
    refusal = cli("forget", "Use pnpm.")
    assert refusal.code == 1
    assert all(record_id[:8] in refusal.err for record_id in made)
    assert len(listed(cli)) == 2


@pytest.mark.parametrize("name", ["never use pnpm", "pnp", "port 80", "%", " ", "\udcff"])
def test_a_near_miss_forgets_nothing(cli, name):
    cli("remember", "Use pnpm on port 8080.")
    assert cli("forget", name).code == 1
    assert len(listed(cli)) == 1


def test_a_word_that_also_starts_an_id_is_refused(home, cli):
    entries.add(home.workspace.ledger, Note(id="cafe0123", content="Lint runs first.", scope="global"))
    home.remember("The cafe closes at five.")
    assert "2 memories match" in cli("forget", "cafe").err
    assert cli("forget", "cafe0", "--json").json["flagged"] == ["cafe0123"]


def test_a_number_that_starts_one_id_and_is_part_of_another_memory_forgets_neither(home, cli):
    entries.add(home.workspace.ledger, Note(id="8080ab12", content="Lint runs first.", scope="global"))
    core = home.remember("The app is on localhost:8080.")
    refusal = cli("forget", "8080", "--now")
    assert (refusal.code, "8080ab12" in refusal.err, core.id[:8] in refusal.err) == (1, True, True)


@pytest.mark.parametrize(("name", "code"), [("face", 1), ("face0123", 0)])
def test_a_terminal_is_asked_about_a_prefix_that_may_be_a_word(home, cli, monkeypatch, name, code):
    entries.add(home.workspace.ledger, Note(id="face01234567", content="Lint runs first.", scope="global"))
    terminal = io.StringIO("n\n")
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", terminal)
    assert (cli("forget", name).code, len(home.entries())) == (code, code)


def test_a_purged_id_is_never_read_as_words(home, cli):
    core = home.remember("Lint runs first.")
    home.forget(core.id, now=True)
    home.remember(f"Core {core.id[:8]} was wrong.")
    assert "was purged" in cli("forget", core.id[:8]).err
    assert len(listed(cli)) == 1


def test_history_is_matched_only_when_nothing_current_is(home):
    old = home.remember("The cache lives 60 s.")
    new = home.correct(old.id, "The cache lives 300 s.")
    assert home.forget("cache", or_words=True).flagged[0] == new.id
    assert home.forget("cache", or_words=True).flagged[0] == old.id


def test_a_prefix_under_four_characters_lists_its_match_and_forgets_nothing(home, cli):
    for name, step in (("43ab0123", "first"), ("7", "last")):
        entries.add(home.workspace.ledger, Note(id=name, content=f"Lint runs {step}.", scope="global"))
    for prefix in ("43", "43a"):
        refusal = cli("forget", prefix)
        assert refusal.code == 1 and "43ab0123  entry  Lint runs first." in refusal.err
        with pytest.raises(Refused):
            home.forget(prefix)
    assert [cli("forget", name, "--json").json["flagged"] for name in ("43ab", "7")] == [["43ab0123"], ["7"]]


@pytest.mark.parametrize(
    ("drafted", "name"),
    [(True, "vault quokka7731"), (True, "code is"), (False, "The vault opens with quokka7731.")],
)
def test_words_reach_an_entry_that_has_aged_out(home, propose, drafted, name):
    entry = home.add("The vault opens with quokka7731.")
    if drafted:
        home.reject(propose("The safe's code is quokka7731.", sources=[entry]).id)
    home.workspace.ledger.update("entries", entry.id, outcome="declined", created_at=0)
    assert entries.age_out(home.workspace.ledger, 8) == 1
    assert home.forget(name, now=True, or_words=True).flagged == (entry.id,)
    assert files_holding(home.home, "quokka7731") == []


@pytest.mark.parametrize(
    ("name", "memory"),
    [
        ("C++", "The backend is written in C#."),
        ("C", "The backend is written in C#."),
        ("10.5.0.1", "The office gateway is 10.0.1.5."),
        ("10.0.1", "The office gateway is 10.0.1.5."),
        ("new", "The news feed is cached."),
        (".env", "Load the env first."),
        ("deploys", "Deploy on Mondays."),
        ("bob reports to alice", "Alice reports to Bob."),
        ("The API is public.", "The API is not public."),
        ("do deploy on Fridays", "Do not deploy on Fridays."),
        ("新", "新闻每小时缓存一次。"),
    ],
)
def test_anything_looser_than_the_very_words_lists_the_candidate_and_changes_nothing(home, cli, name, memory):
    core = home.remember(memory)
    refusal = cli("forget", name, "--now")
    assert (refusal.code, core.id[:8] in refusal.err, home.cores()) == (1, True, [core])


@pytest.mark.parametrize("name", ["c++", "(C++)", "agent is written", "王芳"])
def test_the_very_words_take_that_memory_with_its_exact_copies(home, name):
    other, core = (home.remember(text) for text in ("The backend is in C#.", "The agent is written in `C++`, 由王芳."))
    home.add(core.content)
    assert home.forget(name, or_words=True).flagged[0] == core.id
    assert (home.cores(), home.entries()) == ([other], [])


def test_a_dry_run_shows_what_would_go_and_changes_nothing(home, cli):
    core, brief = home.remember("The vault opens with quokka7731."), home.brief("It was quokka7731.")
    before = list(home.workspace.ledger.connection.iterdump())
    shown = cli("forget", "vault", "--now", "--dry-run").out
    assert core.content in shown and brief.id[:8] in shown
    assert list(home.workspace.ledger.connection.iterdump()) == before
    assert core.id not in (home.home / "forgotten-ids.txt").read_text()


@pytest.mark.parametrize(
    ("options", "typed", "is_forgotten"), [((), "y\n", True), ((), "\n", False), ((), "", False), (("-y",), "", True)]
)
def test_a_terminal_is_shown_the_text_and_asked(home, cli, monkeypatch, options, typed, is_forgotten):
    core, terminal = home.remember("Use pnpm in the web app."), io.StringIO(typed)
    terminal.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", terminal)
    done = cli("forget", "pnpm", "--now", *options)
    assert (core.content in done.err) == (not options)
    assert (done.code == 0, home.cores() == []) == (is_forgotten, is_forgotten)
