"""A home that has lost its ledger, or cannot be written to."""

import ctypes
import os
import shutil
import sys
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

import pytest
from home_checks import files_holding

from nightcap.api import Nightcap, StorageError
from nightcap.base.times import now

FIXTURE = Path(__file__).with_name("format_1") / "ledger.db"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits and capabilities")
DAMAGE = {
    "emptied": lambda file: file.write_bytes(b""),
    "cut to a byte": lambda file: file.write_bytes(b"S"),
    "deleted": Path.unlink,
    "overwritten": lambda file: file.write_bytes(b"junk" * 8000),
}
READS = (["context"], ["list"], ["search", "lint"], ["status"], ["drafts"], ["show"], ["export", "jsonl"])


@pytest.fixture(autouse=True)
def scratch_user(tmp_path, monkeypatch):
    """The doctor reads the clients' settings, and must not read a developer's own."""
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    for name in ("XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "COPILOT_HOME", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_lost_ledger_is_damage_and_what_was_forgotten_stays_out_of_its_restore(cli, script, tmp_path, damage):
    for text in ("Lint runs first.", "The vault opens with a key."):
        cli("remember", text)
    cli("backup", "--to", "outside.sqlite3")
    cli("forget", "vault")
    DAMAGE[damage](tmp_path / "home" / "ledger.sqlite3")
    for command in (["add", "A note."], ["list"], ["doctor"]):
        refusal = cli(*command)
        assert (refusal.code, "nightcap restore" in refusal.err + refusal.out) == (1, True)
    assert cli("restore", "outside.sqlite3").code == 0
    assert [row["content"] for row in cli("list", "--json").json] == ["Lint runs first."]


@pytest.mark.parametrize("is_erased", [False, True])
def test_a_purge_that_was_due_when_the_ledger_was_lost_is_still_done(cli, script, tmp_path, is_erased):
    place = tmp_path / "home"
    cli("remember", "The vault opens with quokka7731.")
    backup = cli("backup").out.strip()
    cli("forget", "vault", *["--now"] * is_erased)
    DAMAGE["overwritten"](place / "ledger.sqlite3")
    assert cli("restore", backup).code == 0
    assert len(list(place.glob("backups/damaged-*"))) == 1
    assert ("A purge is unfinished" in cli("status").out) == (not is_erased)
    assert cli("sleep", "--model", "none").code == 0
    assert files_holding(place, "quokka7731") == []
    assert any(place.glob("backups/damaged-*")) == is_erased


@pytest.mark.parametrize("name", ["forgotten-ids.txt", "settings.toml"])
def test_a_copy_never_takes_the_place_of_one_of_the_homes_own_files(cli, tmp_path, name):
    for command in (["backup"], ["export", "jsonl"]):
        assert "the home's own files" in cli(*command, "--to", tmp_path / "home" / name).err


def test_a_home_of_format_1_is_known_by_its_backups_and_a_legible_flag_holds(cli, script, tmp_path):
    cli("remember", "The vault opens with a key.")
    backup = cli("backup").out.strip()
    cli("forget", "vault")
    (tmp_path / "home" / "forgotten-ids.txt").unlink()
    with Nightcap() as home:
        page = home.workspace.ledger.value("SELECT rootpage FROM sqlite_master WHERE name = 'intents'")
    with (tmp_path / "home" / "ledger.sqlite3").open("r+b") as ledger:
        ledger.seek((page - 1) * 4096)
        ledger.write(b"junk" * 1024)
    assert "damaged ledger is now" in cli("restore", backup).err
    assert cli("list", "--json").json == []
    for name in ("forgotten-ids.txt", "ledger.sqlite3"):
        (tmp_path / "home" / name).unlink()
    assert "is missing" in cli("list").err


@contextmanager
def full(home):
    import resource

    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (0, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


@contextmanager
def read_only(home):
    """Root obeys a file's mode too, once this thread has laid its capabilities aside."""
    libc, header, held = ctypes.CDLL(None), (ctypes.c_uint32 * 2)(0x20080522, 0), (ctypes.c_uint32 * 6)()
    libc.capget(header, held)
    modes = {path: path.stat().st_mode for path in (home, *home.rglob("*"))}
    for path, mode in modes.items():
        path.chmod(mode & ~0o222)
    libc.capset(header, (ctypes.c_uint32 * 6)(0, *held[1:3], 0, *held[4:]))
    try:
        assert not os.access(home, os.W_OK, effective_ids=True)
        yield
    finally:
        libc.capset(header, held)
        for path, mode in modes.items():
            path.chmod(mode)


@linux_only
@pytest.mark.parametrize(("state", "said"), [(full, "disk is full"), (read_only, "read-only")])
@pytest.mark.parametrize("left", ["closed", "open", "killed", "format 1"])
def test_reading_works_and_a_write_says_what_is_wrong(cli, script, tmp_path, state, said, left):
    place = tmp_path / "home"
    if left == "format 1":
        place.mkdir()
        shutil.copy(FIXTURE, place / "ledger.sqlite3")
    else:
        other = Nightcap(tmp_path / "first" if left == "killed" else place)
        other.remember("Lint runs first.")
        other.export("agents", to=tmp_path / "AGENTS.md")
        ended = other.remember("Lint is off this week.")
        other.workspace.ledger.update("cores", ended.id, ends_at=now() - timedelta(days=1))
        if left == "killed":
            shutil.copytree(other.home, place, ignore=shutil.ignore_patterns("*-shm"))
        if left != "open":
            other.close()
    with state(place):
        answers = [cli(*command) for command in READS]
        refusal = cli("add", "A note.")
    if left == "open":
        other.close()
    assert [answer.err for answer in answers if answer.code] == []
    assert left == "format 1" or all("Lint runs" in each.out and "is off" not in each.out for each in answers[:3])
    assert (refusal.code, said in refusal.err) == (1, True)
    assert cli("add", "A note.").code == 0


@linux_only
def test_what_only_shows_an_outcome_works_in_a_read_only_home(cli, script, tmp_path):
    with Nightcap() as home:
        home.remember("Lint runs first.")
        home.propose([{"kind": "new_core", "content": "Logs go to Loki."}])
    with read_only(home.home):
        assert "Lint runs first." in cli("forget", "lint", "--dry-run").out
        assert "Logs go to Loki." in cli("diff").out
        assert "read-only" in cli("forget", "lint").err


@linux_only
def test_a_home_that_stays_open_sees_others_writes_and_writes_again_once_it_can(script, tmp_path):
    with Nightcap() as home:
        home.remember("Lint runs first.")
    with read_only(home.home):
        home = Nightcap()
        assert "read-only" in home.status().notices[0]
        assert home.backup(tmp_path / "copy").exists() and home.export_all(tmp_path / "all.jsonl")
        with pytest.raises(StorageError, match="read-only"):
            home.forget(home.cores()[0].id)
    with home, Nightcap() as other:
        other.add("Tabs in Makefiles.")
        assert len(home.entries()) == 1
        home.add("Invoices are numbered per year.")
        assert len(other.entries()) == 2


def test_reading_a_project_leaves_no_mark_in_its_checkout(home, tmp_path):
    (tmp_path / ".git").mkdir()
    assert home.cores(scope="project") == home.search("lint", scope="project") == []
    assert list((tmp_path / ".git").iterdir()) == []
