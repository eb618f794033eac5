import hashlib
import json
import shutil
import sqlite3
from contextlib import closing
from dataclasses import replace

import pytest

from nightcap.api import loading
from nightcap.base.settings import load_settings, save_setting
from nightcap.integrations.doctor import machine
from nightcap.models.hub.catalogue import EMBEDDER, RemoteFile


@pytest.fixture
def used(home):
    save_setting(home.home, "model", "none")
    for fact in ("Use tabs in Makefiles.", "Invoices are numbered per year."):
        home.remember(fact)
    home.add("The staging queue drains hourly.")
    home.search("tabs")
    return home


def examined(cli, *options):
    """The problems found, by check."""
    result = cli("doctor", "--json", *options)
    findings = json.loads(result.out)
    problems = {finding["check"]: finding for finding in findings if finding["status"] == "problem"}
    assert result.code == bool(problems)
    assert all(finding["mend"] for finding in findings if finding["status"] != "ok")
    return problems


def test_a_sound_home_passes(cli, used):
    cli("schedule", "install", "--scheduler", "systemd")
    findings = cli("doctor", "--json").json
    assert {finding["status"] for finding in findings} == {"ok"}
    assert {"ledger", "index", "models", "schedule"} <= {finding["check"] for finding in findings}


@pytest.mark.parametrize(
    "damage",
    [
        "DELETE FROM documents WHERE content LIKE 'Use tabs%'",
        "INSERT INTO terms (terms) VALUES ('delete-all')",
        "UPDATE documents SET scope = 'user'",
    ],
)
def test_a_search_table_out_of_step_is_found_and_mended(cli, used, damage):
    used.workspace.ledger.run(damage)
    assert "doctor --mend" in examined(cli)["search"]["mend"]
    assert examined(cli, "--mend") == {}
    assert used.search("Makefiles")[0].record.content == "Use tabs in Makefiles."


@pytest.mark.parametrize("content", [b"rubbish" * 999, b""])
def test_a_damaged_index_is_found_and_mended(cli, used, content):
    (used.home / "index" / "chroma.sqlite3").write_bytes(content)
    assert list(examined(cli)) == ["index"]
    assert "It answers" in cli("doctor", "--mend").out


def test_a_deleted_index_and_an_open_home_are_warnings(cli, used):
    shutil.rmtree(used.home / "index")
    used.home.chmod(0o755)
    findings = cli("doctor", "--json").json
    assert "index" in {finding["check"] for finding in findings if finding["status"] == "warning"}
    cli("doctor", "--mend")
    assert used.home.stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("where", ["header", "cores"])
def test_a_damaged_ledger_is_left_untouched_and_the_other_checks_go_on(cli, used, where):
    page = used.workspace.ledger.value("SELECT rootpage - 1 FROM sqlite_schema WHERE name = ?", where) or 0
    used.close()
    ledger = used.home / "ledger.sqlite3"
    with ledger.open("r+b") as file:
        file.seek(page * 4096)
        file.write(b"\xff" * 4096)
    before = ledger.read_bytes()
    assert "nightcap restore" in examined(cli, "--mend")["ledger"]["mend"]
    assert "Every template renders" in cli("doctor").out
    assert ledger.read_bytes() == before


def test_a_newer_ledger_asks_for_an_upgrade(cli, used):
    used.workspace.ledger.run("PRAGMA user_version = 99")
    assert examined(cli)["ledger"]["mend"] == "Upgrade Nightcap."


def test_broken_settings_and_prompts_are_named(cli, used):
    save_setting(used.home, "prompts", "no-such-folder")
    assert list(examined(cli)) == ["prompts"]
    (used.home / "settings.toml").write_text("modle = 'none'")
    assert "did you mean model" in examined(cli)["settings"]["detail"]


def test_missing_and_damaged_models_are_named(cli, monkeypatch):
    assert "nightcap init" in examined(cli)["models"]["mend"]
    monkeypatch.setenv("NIGHTCAP_MODEL", "none")
    tiny = replace(EMBEDDER, files=(RemoteFile("model.onnx", 5, hashlib.sha256(b"sound").hexdigest()),))
    monkeypatch.setattr(machine, "CATALOGUE", {tiny.name: tiny})
    tiny.folder.mkdir(parents=True)
    tiny.path.write_bytes(b"sound")
    assert examined(cli) == {}
    tiny.path.write_bytes(b"wound")
    assert "nightcap models pull embedder" in examined(cli)["models"]["mend"]


def test_a_llama_cpp_that_kills_its_process_does_not_kill_the_doctor(cli, monkeypatch, tmp_path):
    (tmp_path / "own.gguf").write_bytes(b"GGUF")
    (tmp_path / "llama_cpp.py").write_text("import os; os._exit(132)")
    monkeypatch.setenv("NIGHTCAP_MODEL", "own.gguf")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    assert "another CPU" in examined(cli)["llama.cpp"]["detail"]


def test_a_schedule_that_will_not_run_is_a_problem(cli, used, schedulers):
    cli("schedule", "install", "--scheduler", "systemd")
    (schedulers / "job").unlink()
    assert "disabled" in examined(cli)["schedule"]["detail"]
    (used.home / "sleep-job.json").write_text("[]")
    assert "damaged" in examined(cli)["schedule"]["detail"]


@pytest.mark.parametrize("setting", ["model", "prompts"])
def test_a_path_that_only_this_folder_can_find_is_refused_for_a_job(cli, used, tmp_path, setting):
    assert cli("schedule", "install", "--scheduler", "systemd").code == 0
    (tmp_path / "mine").mkdir()
    save_setting(used.home, setting, "mine")
    assert "full path" in examined(cli)["schedule"]["detail"]
    for command in ("schedule", "service"):
        assert "full path" in cli(command, "install", "--scheduler", "systemd").err


def test_the_jobs_own_model_is_examined(cli, tmp_path):
    assert cli("schedule", "install", "--scheduler", "systemd", "--model", "none").code == 0
    assert examined(cli) == {}
    record = tmp_path / "home" / "sleep-job.json"
    record.write_text(record.read_text().replace('"none"', json.dumps(str(tmp_path / "gone.gguf"))))
    assert "There is no model" in examined(cli)["schedule"]["detail"]


def test_a_job_is_given_a_servers_key_by_a_file(cli, tmp_path, monkeypatch):
    install = ("schedule", "install", "--scheduler", "systemd", "--model", "http://127.0.0.1:8080/v1")
    monkeypatch.setenv("NIGHTCAP_MODEL_KEY", "from-the-shell")
    assert "model_key_file" in cli(*install).err
    assert "will not see NIGHTCAP_MODEL_KEY" in cli("doctor").out
    monkeypatch.delenv("NIGHTCAP_MODEL_KEY")
    save_setting(tmp_path / "home", "model_key_file", str(tmp_path / "key"))
    assert "Cannot read" in cli(*install).err
    (tmp_path / "key").write_text("from-the-file\n")
    assert cli(*install).code == 0
    with closing(loading.chat_model(load_settings(tmp_path / "home", {"model": install[-1]}))) as chat:
        assert chat._client.headers["Authorization"] == "Bearer from-the-file"


@pytest.mark.parametrize(
    ("version", "check", "status"), [((3, 34, 1), "index", "warning"), ((3, 31, 1), "ledger", "problem")]
)
def test_an_old_sqlite_is_named(cli, used, monkeypatch, version, check, status):
    monkeypatch.setattr(sqlite3, "sqlite_version_info", version)
    [finding] = [each for each in json.loads(cli("doctor", "--json").out) if each["check"] == check]
    assert (finding["status"], "newer SQLite" in finding["mend"]) == (status, True)
