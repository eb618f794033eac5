import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from home_checks import assert_sound, files_holding

from nightcap.api import InvalidInput, Nightcap, Refused, StorageError
from nightcap.base.plain import plain
from nightcap.memory.backup import backups
from nightcap.memory.store import migrations, tables

FIXTURE = Path(__file__).with_name("format_1")
SCRIPTS = Path(__file__).parents[2] / "scripts"
MARK = "quokka7731"
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs fork, or POSIX modes and limits")


def rows(home):
    return list(tables.rows(home.workspace.ledger.connection))


def contents(records):
    return sorted(record.content for record in records)


@pytest.fixture
def old_home(tmp_path, script):
    (tmp_path / "home").mkdir()
    shutil.copy(FIXTURE / "ledger.db", tmp_path / "home" / "ledger.sqlite3")
    return tmp_path / "home"


@pytest.fixture
def next_format(tmp_path, monkeypatch):
    def add(sql):
        number = migrations.FORMAT + 1
        script = tmp_path / f"{number:03}_later.sql"
        script.write_text(sql)
        monkeypatch.setattr(migrations, "SCRIPTS", [*migrations.SCRIPTS, script])
        monkeypatch.setattr(migrations, "FORMAT", number)

    return add


def assert_is_the_fixture(home):
    everything = {"scope": "all", "history": True}
    found = {name: plain(getattr(home, name)(**everything)) for name in ("cores", "entries", "intents")}
    # A copy also has a tombstone for what was only flagged.
    found |= {"tombstones": plain(home.tombstones()[:2]), "operations": plain([c.operation for c in home.show()])}
    for name, records in json.loads((FIXTURE / "expected.json").read_text("utf-8")).items():
        assert len(found[name]) == len(records) > 0
        assert [{key: now[key] for key in then} for now, then in zip(found[name], records, strict=True)] == records


def test_a_format_1_home_opens_and_works(old_home):
    with Nightcap() as home, Nightcap(old_home.with_name("new")) as new:
        assert_is_the_fixture(home)
        listing = "SELECT type, name FROM sqlite_master ORDER BY name"
        assert list(map(tuple, home.workspace.ledger.all(listing))) == list(
            map(tuple, new.workspace.ledger.all(listing))
        )
        assert home.search("pnpm")[0].tier == "long"
        assert home.sleep().sleep.counts["purged"] == 1
        assert home.approve("all").decided
        assert_sound(home)


@pytest.mark.parametrize("name", ["ledger.db", "export.jsonl"])
def test_format_1_copies_are_restored_by_a_later_format(name, next_format, script):
    next_format("ALTER TABLE cores ADD COLUMN later TEXT DEFAULT 'yes';\n")
    with Nightcap() as home:
        home.restore(FIXTURE / name)
        assert_is_the_fixture(home)
        assert home.workspace.ledger.value("SELECT later FROM cores") == "yes"


def test_a_backup_comes_before_a_migration_and_a_purge_reaches_it(old_home, next_format):
    next_format("UPDATE cores SET topic = 'migrated';\n")
    with Nightcap() as home:
        [backup] = backups.listed(old_home)
        with closing(sqlite3.connect(backup)) as copy:
            assert copy.execute("SELECT count(*) FROM cores WHERE topic = 'migrated'").fetchone() == (0,)
        assert home.cores()[0].topic == "migrated"
        home.forget("pnpm", now=True, or_words=True)
    assert (files_holding(old_home, "pnpm"), backups.listed(old_home)) == ([], [backup])


def test_a_migration_that_fails_changes_nothing(old_home, next_format):
    next_format("DELETE FROM cores;\nNOT SQL;\n")
    with pytest.raises(StorageError):
        Nightcap()
    with closing(sqlite3.connect(old_home / "ledger.sqlite3")) as ledger:
        assert ledger.execute("SELECT count(*) > 0 FROM cores").fetchone() == (1,)


def test_a_newer_ledger_or_backup_is_refused_untouched(old_home, cli, tmp_path):
    with closing(sqlite3.connect(old_home / "ledger.sqlite3")) as ledger:
        ledger.execute(f"PRAGMA user_version = {migrations.FORMAT + 1}")
    before = {path: path.read_bytes() for path in old_home.iterdir()}
    for command in (["add", "A note."], ["restore", FIXTURE / "ledger.db"]):
        refusal = cli(*command)
        assert (refusal.code, "newer" in refusal.err) == (1, True)
    with Nightcap(tmp_path / "other") as other, pytest.raises(Refused, match="newer"):
        other.restore(old_home / "ledger.sqlite3")
    assert {path: path.read_bytes() for path in before} == before


@pytest.mark.parametrize("make", ["backup", "export_all"])
def test_a_copy_round_trips(old_home, tmp_path, make):
    with Nightcap() as home, Nightcap(tmp_path / "new") as new:
        home.add("Line one\nline\u2028two, 中文 and 🦘.")
        home.purge()
        getattr(home, make)(tmp_path / "copy")
        assert new.restore(tmp_path / "copy").previous is None
        assert rows(new) == rows(home)
        assert new.search("pnpm")[0].record == home.search("pnpm")[0].record
        assert_sound(new)


def test_an_export_on_stdout_is_json_lines_that_restore_reads(old_home, cli, tmp_path):
    cli("purge")  # Any change brings what the budgeted files hold up to today's rules.
    printed = cli("export", "jsonl").out
    assert "nightcap_export" in json.loads(printed.splitlines()[0])
    (tmp_path / "all.jsonl").write_text(printed, encoding="utf-16", newline="\r\n")
    assert cli("restore", "all.jsonl", "--json").json["cores"] > 0
    assert cli("export", "jsonl").out == printed


def test_a_restore_is_seen_by_an_open_home_and_can_be_taken_back(home):
    home.remember("Lint runs first.")
    backup = home.backup()
    home.remember("Tabs in Makefiles.")
    assert home.search("Makefiles")
    with Nightcap() as other:
        previous = other.restore(backup).previous
    assert (contents(home.cores()), home.search("Makefiles")) == (["Lint runs first."], [])
    for _ in range(4):
        previous = home.restore(previous).previous
        home.restore(previous)
    assert len(backups.listed(home.home)) == 4 and backup.exists()


@pytest.mark.parametrize("now", [True, False])
@pytest.mark.parametrize("approved_first", [True, False])
def test_what_was_forgotten_stays_out_of_a_restore(home, tmp_path, now, approved_first):
    said = [f"The vault opens with {MARK}.", "Lint runs first."]
    entry = home.add(" ".join(said))
    home.propose([{"kind": "new_core", "content": each, "source_ids": [entry.id]} for each in said])
    if approved_first:
        home.approve("all")
    backup = home.backup(tmp_path / "outside.sqlite3")
    home.approve("all")
    home.forget(MARK, now=now, or_words=True)
    assert home.restore(backup).kept_out
    home.approve("all")
    assert (contents(home.cores()), files_holding(home.home, MARK)) == (said[1:], [])
    assert_sound(home)


def test_a_restore_refreshes_this_homes_links_and_never_another_homes(home, tmp_path):
    home.remember("Lint runs first.")
    home.export("copilot", to=tmp_path / "rules")
    backup = home.backup()
    home.remember("Tabs in Makefiles.")
    with Nightcap(tmp_path / "scratch") as scratch:
        assert scratch.restore(backup).unlinked == 1
    assert files_holding(tmp_path / "rules", "Makefiles")
    home.restore(backup)
    assert (files_holding(tmp_path / "rules", "Makefiles"), home.drafts()) == ([], [])
    assert files_holding(tmp_path / "rules", "Lint")


def test_the_scanner_is_run_over_what_was_restored(home, tmp_path, caplog):
    edited = (FIXTURE / "export.jsonl").read_text("utf-8").replace("Buildkite", "Build\u202ekite")
    (tmp_path / "copy").write_text(edited, "utf-8")
    home.restore(tmp_path / "copy")
    assert "scanner objects" in caplog.text
    home.workspace.ledger.insert("overrides", record_id=home.entries()[0].id, rule="any")
    home.restore(home.backup())
    assert "let past the scanner: 1" in caplog.text


DAMAGE = {
    "empty": lambda raw: b"",
    "notes": lambda raw: b'{"content": "A note."}\n',
    "binary": lambda raw: bytes(range(256)),
    "cut at a line": lambda raw: b"".join(raw.splitlines(keepends=True)[:-3]),
    "cut in a line": lambda raw: raw[: len(raw) // 2],
    "unknown table": lambda raw: raw.replace(b'"table": "cores"', b'"table": "sqlite_master"'),
    "unknown column": lambda raw: raw.replace(b'"pinned"', b'"a\\") --"'),
    "bad time": lambda raw: raw.replace(b'"utc_offset": 0', b'"utc_offset": "x"'),
    "bad status": lambda raw: raw.replace(b'"status": "current"', b'"status": "odd"'),
    "lost reference": lambda raw: raw.replace(b'"entry_id": "', b'"entry_id": "x'),
    "cut backup": lambda raw: (FIXTURE / "ledger.db").read_bytes()[:100_000],
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_an_unsound_copy_is_refused_and_nothing_is_lost(home, tmp_path, damage):
    home.remember("Lint runs first.")
    (tmp_path / "copy").write_bytes(DAMAGE[damage]((FIXTURE / "export.jsonl").read_bytes()))
    before = rows(home)
    with pytest.raises(InvalidInput):
        home.restore(tmp_path / "copy")
    assert rows(home) == before


@pytest.mark.parametrize("make", ["backup", "export_all"])
def test_a_copy_replaces_a_copy_but_no_other_file(home, tmp_path, make):
    (tmp_path / "thesis.txt").write_text("Mine.")
    for path in (tmp_path / "thesis.txt", home.workspace.ledger.path):
        with pytest.raises(Refused):
            getattr(home, make)(path)
    for _ in range(2):
        getattr(home, make)(tmp_path / "copy")
    assert (tmp_path / "thesis.txt").read_text() == "Mine."


@pytest.mark.parametrize("start", [0, 3 * 4096])
def test_a_damaged_ledger_is_set_aside_by_a_restore_and_its_purges_hold(cli, script, tmp_path, start):
    for text in ("Lint runs first.", f"The vault opens with {MARK}."):
        cli("remember", text)
    cli("backup")
    cli("backup", "--to", "outside.sqlite3")
    cli("forget", MARK, "--now")
    with (tmp_path / "home" / "ledger.sqlite3").open("r+b") as ledger:
        ledger.seek(start)
        ledger.write(b"junk" * 8000)
    assert "damaged" in cli("list").err
    assert cli("restore", "missing").code == 1
    assert "damaged ledger is now" in cli("restore", "outside.sqlite3").err
    assert [row["content"] for row in cli("list", "--json").json] == ["Lint runs first."]
    cli("forget", "Lint", "--now")
    assert files_holding(tmp_path / "home", "Lint runs") == []


def test_a_full_disk_is_one_sentence_and_loses_nothing(home, propose):
    operation = propose("A long fact. " * 3000)
    home.workspace.ledger.run(f"PRAGMA max_page_count = {home.workspace.ledger.value('PRAGMA page_count')}")
    before = rows(home)
    for write in (lambda: home.add("Long. " * 10_000), lambda: home.approve(operation.id)):
        with pytest.raises(StorageError, match="full"):
            write()
    assert rows(home) == before
    home.workspace.ledger.run("PRAGMA max_page_count = 1000000")
    home.approve(operation.id)
    assert_sound(home)


@posix_only
def test_a_purge_that_cannot_write_says_so_and_is_finished_later(home, tmp_path):
    import resource

    home.remember(f"The vault opens with {MARK}.")
    backup = home.backup()
    home.forget(MARK, or_words=True)
    home.workspace.ledger.empty_log()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (backup.stat().st_size - 8192, limits[1]))
    try:
        with pytest.raises(StorageError, match="Not erased yet"):
            home.purge()
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert list(backup.parent.iterdir()) == [backup]
    home.purge()
    assert files_holding(home.home, MARK) == []


@posix_only
def test_the_home_is_private_even_if_it_was_made_by_hand(old_home):
    old_home.chmod(0o755)
    with Nightcap() as home:
        home.sleep()
        home.backup()
        home.search("pnpm")
        assert [path for path in (old_home, *old_home.rglob("*")) if path.stat().st_mode & 0o077] == []


@posix_only
def test_a_folder_with_other_files_keeps_its_mode(tmp_path):
    (tmp_path / "theirs.txt").touch()
    tmp_path.chmod(0o755)
    Nightcap(tmp_path).close()
    assert (tmp_path.stat().st_mode & 0o777, (tmp_path / "ledger.sqlite3").stat().st_mode & 0o777) == (0o755, 0o600)


@posix_only
@pytest.mark.parametrize("run", ["crash_runs.py --points 18 --no-clock", "crowd_run.py --rounds 2"])
def test_a_short_share_of_the_long_runs(run):
    script, *options = run.split()
    done = subprocess.run([sys.executable, SCRIPTS / script, *options], capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
