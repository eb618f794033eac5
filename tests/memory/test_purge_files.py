import shutil
import sqlite3
from contextlib import closing

import pytest
from home_checks import files_holding

from nightcap.api import Busy, Nightcap, StorageError
from nightcap.memory.backup import copies
from nightcap.memory.records import entries
from nightcap.memory.store import ledger

MARK = "quokka7731"
SECRET, OTHER = f"The vault opens with {MARK} on staging.", "Lint runs before tests."


def test_a_reader_that_blocks_the_checkpoint_is_reported_and_a_retry_finishes(home, cli, monkeypatch):
    monkeypatch.setattr(ledger, "_CHECKPOINT_TURNS", 1)
    core = home.remember(SECRET)
    with closing(sqlite3.connect(home.workspace.ledger.path, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM cores").fetchall()
        blocked = cli("forget", core.id, "--now")
        assert (blocked.code, blocked.out) == (1, "")
        assert "Not erased yet" in blocked.err
        assert files_holding(home.home, MARK)
        with pytest.raises(Busy):
            home.purge()
        assert home.sleep().sleep.counts["purges_unfinished"] == 1
        assert "unfinished" in " ".join(home.status().notices)
    assert cli("forget", core.id, "--now").code == 0
    assert files_holding(home.home, MARK) == []
    assert "purge" not in " ".join(home.status().notices)


def test_only_files_that_nightcap_made_are_touched_and_the_rest_are_named(home, tmp_path):
    core, kept = home.remember(SECRET), home.remember(OTHER)
    made, elsewhere = home.backup(), home.backup(tmp_path / "elsewhere.sqlite3")
    theirs = [made.with_name(made.name.replace("backup-2", "backup-1")), home.home / "index" / "mine.txt"]
    theirs += [home.home / "backups" / "old" / made.name, tmp_path / "home.backup" / made.name]
    for path in theirs:
        path.parent.mkdir(exist_ok=True)
        shutil.copy(made, path)
    before = made.read_bytes()
    said = " ".join(home.forget(core.id, now=True).out_of_reach)
    assert all(path.read_bytes() == before for path in theirs)
    assert all(str(path) in said for path in (*theirs[:3], elsewhere))
    assert "Git" in said
    assert MARK.encode() not in made.read_bytes()
    with Nightcap(tmp_path / "new") as new:
        new.restore(made)
        assert new.cores() == [kept]


def test_a_backup_that_has_the_words_under_another_id_is_named(home):
    core, twin = home.remember(SECRET), home.add(f"As Sam said: {SECRET}")
    backup = home.backup()
    home.workspace.ledger.update("entries", twin.id, outcome="left", created_at=0)
    entries.age_out(home.workspace.ledger, 8)
    assert str(backup) in home.forget(core.id, now=True).out_of_reach[0]


def test_an_export_that_is_no_longer_linked_is_named(home, tmp_path):
    core = home.remember(SECRET)
    home.export("copilot", to=tmp_path / "rules")
    home.unlink("all")
    said = " ".join(home.forget(core.id, now=True).out_of_reach)
    assert not files_holding(tmp_path / "rules", MARK) or str(tmp_path / "rules") in said


def test_a_locked_backup_is_kept_and_holds_up_no_other(home, monkeypatch):
    core = home.remember(SECRET)
    held, other, connect = home.backup(), home.backup(), sqlite3.connect
    with closing(connect(held, isolation_level=None)) as holder, monkeypatch.context() as patch:
        holder.execute("BEGIN EXCLUSIVE")
        patch.setattr(sqlite3, "connect", lambda path, *_, **options: connect(path, 0, **options))
        with pytest.raises(Busy, match=f"Not erased yet.*{held.name}"):
            home.forget(core.id, now=True)
    assert files_holding(other.parent, MARK) == [held.name]
    home.purge()
    assert held.exists() and files_holding(home.home, MARK) == []


@pytest.mark.parametrize("fault", [PermissionError(13, "Permission denied"), sqlite3.OperationalError("I/O error")])
def test_a_backup_that_cannot_be_read_is_kept(home, monkeypatch, fault):
    def failing(path):
        fault.sqlite_errorcode = sqlite3.SQLITE_IOERR_READ
        raise fault

    core, backup = home.remember(SECRET), home.backup()
    monkeypatch.setattr(copies, "_is_backup", failing)
    with pytest.raises(StorageError, match=f"Not erased yet: Cannot read.*{backup.name}"):
        home.forget(core.id, now=True)
    assert backup.exists() and "unfinished" in " ".join(home.status().notices)


def test_a_corrupt_backup_is_deleted_and_named(home, cli):
    core, backup = home.remember(SECRET), home.backup()
    backup.write_bytes(backup.read_bytes()[:5000])
    done = cli("forget", core.id, "--now")
    assert (done.code, backup.exists()) == (0, False)
    assert f"{backup.name} was corrupt" in done.err
