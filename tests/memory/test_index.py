import random
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from home_checks import files_holding

from nightcap.api import Nightcap
from nightcap.memory.search import index as index_module
from nightcap.memory.search.by_terms import term_scores

ELSEWHERE = """import sys
sys.path.insert(0, sys.argv[1])
from scripted import SharedWords
from nightcap.api import Nightcap, loading
loading.embedder = lambda settings: SharedWords()
with Nightcap() as home:
    home.add("The second process likes tabs.")
    home.workspace.index.refresh()
    home.forget("quokka7731", now=True, or_words=True)
    print(*(hit.record.content for hit in home.search("process likes")), sep="\\n")
"""


@pytest.fixture(autouse=True)
def chroma_answers_for_any_shelf(monkeypatch):
    monkeypatch.setattr(index_module, "_HANDFUL", 0)


def fill(home, count):
    with home.workspace.ledger.transaction():
        for number in range(count):
            row = {"id": f"e{number}", "content": f"Shard s{number} needs set f{number}.", "scope": "global"}
            home.workspace.ledger.insert("entries", **row, source="user", observed_at=1e9, created_at=1e9)
    home.workspace.index.refresh()


def nearest(home, *texts):
    """By the index alone, since a match of terms would hide a fault in it. All of it, as it is approximate."""
    index = home.workspace.index
    return [found[0][0] for found in index.nearest(index.embedder.embed(texts), [("short", "global")], 2000)]


def assert_answers_from_a_new_index(home, before, count):
    numbers = range(0, count, count // 10)
    assert nearest(home, *(f"Shard s{n} needs set f{n}." for n in numbers)) == [f"e{n}" for n in numbers]
    assert (home.home / "index" / "stamp").read_text() == home.workspace.ledger.meta("index") != before


def test_a_process_that_keeps_the_index_open_sees_anothers_write_and_purge(home):
    home.workspace.index.keep_open = True
    home.add("The first process likes spaces.")
    secret = home.add("The vault opens with quokka7731.")
    assert nearest(home, "vault opens") == [secret.id]
    vector = home.workspace.ledger.value("SELECT vector FROM documents WHERE id = ?", secret.id)
    command = [sys.executable, "-c", ELSEWHERE, str(Path(__file__).parents[1])]
    seen = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    assert "first process" in seen and "second process" in seen
    assert home.why(nearest(home, "second tabs")[0]).record.content == "The second process likes tabs."
    home.workspace.index.close()
    assert files_holding(home.home, vector) == []


def test_two_homes_of_one_process_share_no_stale_engine(home):
    home.workspace.index.keep_open = True
    fill(home, 20)
    with Nightcap() as other:
        other.forget("e1", now=True)
        assert nearest(other, "s2 f2") == ["e2"]
    assert (home.home / "index" / "chroma.sqlite3").exists()
    assert nearest(home, "s3 f3") == ["e3"]


@pytest.mark.parametrize("damage", ["folder deleted", "database deleted", "database garbled", "other embedder"])
def test_a_lost_or_corrupt_index_is_rebuilt(home, damage):
    fill(home, 20)
    before, folder = home.workspace.ledger.meta("index"), home.home / "index"
    if damage == "folder deleted":
        shutil.rmtree(folder)
    elif damage == "database deleted":
        (folder / "chroma.sqlite3").unlink()
    elif damage == "database garbled":
        (folder / "chroma.sqlite3").write_bytes(random.Random(1).randbytes(50_000))
    else:
        home.workspace.index.embedder.name = "another"
    assert_answers_from_a_new_index(home, before, 20)


def test_a_saved_graph_is_reused_while_whole_and_never_loaded_once_cut_or_garbled(home):
    fill(home, 1100)  # Chroma saves its graph from 1,000 vectors on.
    before = home.workspace.ledger.meta("index")
    assert all(home.search("Shard s7")[0].record.id == "e7" for _ in range(2))
    assert home.workspace.ledger.meta("index") == before
    [graph] = (home.home / "index").glob("*/data_level0.bin")
    graph.write_bytes(random.Random(1).randbytes(graph.stat().st_size))
    assert_answers_from_a_new_index(home, before, 1100)


def test_a_handful_of_records_is_ranked_without_chroma_as_with_it(home, monkeypatch):
    fill(home, 50)
    home.add("Shard s7 is the newest.")
    index = home.workspace.index
    asked = index.embedder.embed(["Shard s7", "set f9"])
    with_chroma = index.nearest(asked, [("short", "global")], 60)
    monkeypatch.setattr(index_module, "_HANDFUL", 50)
    monkeypatch.setattr(index_module.Chroma, "nearest", lambda *_: sys.exit("Chroma was asked."))
    assert index.nearest(asked, [("short", "global")], 60) == with_chroma


def test_new_notes_that_share_a_querys_pass_get_their_own_vectors(home):
    notes = [home.add(text) for text in ("Tabs in Makefiles.", "Spaces elsewhere.", "A long note. " * 20)]
    index = home.workspace.index
    alone = [index.embedder.embed([text])[0].tolist() for text in ("tabs", *(note.content for note in notes))]
    asked = index.query_vector("tabs")
    assert len(index.vectors(note.id for note in notes)) == 2
    index.embed_missing()
    stored = index.vectors(note.id for note in notes)
    assert [asked.tolist(), *(stored[note.id].tolist() for note in notes)] == alone


def test_a_text_whose_vector_is_known_is_not_embedded_again(home):
    tabs, spaces = home.add("Tabs in Makefiles."), home.add("Spaces elsewhere.")
    index = home.workspace.index
    marked, made = index.embedder.embed(["Another text.", spaces.content])
    index.embed_missing({tabs.content: marked})
    stored = index.vectors([tabs.id, spaces.id])
    assert (stored[tabs.id].tolist(), stored[spaces.id].tolist()) == (marked.tolist(), made.tolist())


def test_a_common_term_counts_for_an_old_record_too(home):
    fill(home, 600)
    scores = term_scores(home.workspace.ledger, "shard s3", [("short", "global")], ["e4"])
    assert scores["e3"] == pytest.approx(1) and scores["e4"] == scores["e599"] < 0.5


def test_the_index_holds_no_text(home):
    fill(home, 20)
    assert files_holding(home.home / "index", "e19") and not files_holding(home.home / "index", "Shard")


def test_an_exact_identifier_comes_first_and_nonsense_finds_nothing(home):
    wanted = {f"PAY-{4400 + n}": home.add(f"Ticket PAY-{4400 + n} is about refunds.").id for n in range(10)}
    assert {ticket: home.search(ticket)[0].record.id for ticket in wanted} == wanted
    assert home.search("flurble wibnax") == []


def test_many_better_matches_in_another_scope_hide_nothing(home):
    for n in range(150):
        home.add(f"Shard {n} has a warm cache.", scope="user")
    wanted = home.add("The cache is small.", scope="global")
    assert list(term_scores(home.workspace.ledger, "warm cache", [("short", "global")])) == [wanted.id]
    assert len(term_scores(home.workspace.ledger, "warm cache", [("short", "user")], wanted=200)) == 150
