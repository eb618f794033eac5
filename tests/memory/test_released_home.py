"""A whole home as release 5272006 wrote it: its ledger, settings, a linked file and copies of the templates."""

import shutil
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

import pytest

RELEASED = Path(__file__).with_name("format_1") / "whole"


@pytest.fixture(autouse=True)
def released(isolated, tmp_path, monkeypatch):
    home, shop = tmp_path / "home", tmp_path / "shop"
    home.mkdir()
    subprocess.run(["git", "init", "--quiet", shop], check=True)
    shutil.copy(RELEASED / "ledger.db", home / "ledger.sqlite3")
    shutil.copy(RELEASED / "settings.toml", home)
    shutil.copy(RELEASED / "nightcap-project", shop / ".git")
    shutil.copy(RELEASED / "linked.md", shop / "AGENTS.md")
    with closing(sqlite3.connect(home / "ledger.sqlite3")) as ledger, ledger:
        ledger.execute("UPDATE projects SET root = ?", [str(shop)])
    monkeypatch.chdir(shop)


def test_its_memory_and_history_are_there(cli):
    cores = cli("list", "--tier", "long", "--history", "--json").json
    assert {core["content"]: core["status"] for core in cores} == {
        "Use pnpm in the web app.": "current",
        "The cache lives 60 s.": "superseded",
        "The cache lives 300 s.": "current",
        "The user likes tea.": "current",
    }


def test_its_queue_can_be_approved_into_its_linked_file(cli):
    before = Path("AGENTS.md").read_text("utf-8")
    assert cli("sleep").code == 0
    assert cli("approve", "all").code == 0
    added = "- Billing tests need TZ=UTC.\n"
    after = Path("AGENTS.md").read_text("utf-8")
    assert added in after
    assert after.replace(added, "") == before


def test_its_copies_of_the_templates_still_pass(cli):
    assert cli("prompts", "check", RELEASED / "prompts").code == 0
