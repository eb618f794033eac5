import json
import os
import re
import shutil
import subprocess
import sys

import pytest

TARGETS = ["copilot", "claude", "cursor", "agents", "memory"]
BEGIN, END = "<!-- nightcap:begin project -->", "<!-- nightcap:end project -->"
needs_symlinks = pytest.mark.skipif(os.name == "nt", reason="symbolic links need a privilege on Windows")


def text_of(exports):
    return "".join(path.read_text(encoding="utf-8") for done in exports for path in done.files)


def test_each_assistant_gets_its_format(repo, home, written):
    plain, scoped = home.remember("Use pnpm."), home.remember("Need TZ=UTC.", paths="**/*.py, tests/**")
    for target in TARGETS[:4]:
        home.export(target)
    files = written(repo)
    assert (
        files.pop(f".github/instructions/nightcap/{plain.id}.instructions.md")
        == '---\napplyTo: "**"\n---\n- Use pnpm.\n'
    )
    assert f".github/instructions/nightcap/{scoped.id}.instructions.md" in files
    cursor = "---\ndescription: Reviewed memory from Nightcap\n"
    assert set(files.values()) == {
        '---\napplyTo: "**/*.py,tests/**"\n---\n- Need TZ=UTC.\n',
        "- Use pnpm.\n",
        '---\npaths:\n  - "**/*.py"\n  - "tests/**"\n---\n- Need TZ=UTC.\n',
        f"{cursor}alwaysApply: true\n---\n- Use pnpm.\n",
        f"{cursor}globs: **/*.py,tests/**\nalwaysApply: false\n---\n- Need TZ=UTC.\n",
        f"{BEGIN}\n- Use pnpm.\n- For files matching `**/*.py, tests/**`: Need TZ=UTC.\n{END}\n",
    }
    assert home.drafts() == []


@pytest.mark.parametrize("target", TARGETS)
def test_a_link_follows_approval_undo_and_purge(repo, home, target, written):
    old = home.remember("The port is 80.")
    home.remember("Use pnpm.")
    (done,) = home.export(target, scope="project")
    folder = done.files[0].parent
    first = written(folder)
    home.propose([{"kind": "supersede", "content": "The port is 81.", "source_ids": [], "target_id": old.id}])
    assert written(folder) == first
    (approved,) = home.approve("all").decided
    now = "".join(written(folder).values())
    assert "is 81" in now and "is 80" not in now
    home.undo(approved.id)
    assert written(folder) == first
    home.forget(old.id, "wrong")
    assert "port" not in "".join(written(folder).values())
    home.unlink(target)
    kept = written(folder)
    home.remember("Use tabs.")
    assert written(folder) == kept and "pnpm" in "".join(kept.values())
    assert "tabs" in text_of(home.export(target, scope="project")) and home.drafts() == []


def test_personal_facts_stay_out_of_the_repository(repo, user_folder, cli, written):
    cli("remember", "I am colour-blind.", "--scope", "user")
    cli("remember", "Prefer rebase.", "--scope", "global")
    cli("remember", "Use pnpm.")
    for target in TARGETS:
        assert cli("export", target).code == cli("export", target, "--to", repo / target).code == 0
        refused = cli("export", target, "--scope", "user", "--to", repo / "mine")
        assert refused.code == 1 and "never go into a repository" in refused.err
    assert all("pnpm" in text and "colour" not in text and "rebase" not in text for text in written(repo).values())
    personal = written(user_folder)
    assert sum("colour" in text for text in personal.values()) == 3 and "pnpm" not in "".join(personal.values())
    assert "rebase" in personal[".codex/AGENTS.md"] and "colour" in personal[".codex/AGENTS.md"]


def test_a_folder_that_becomes_a_repository_gets_no_more_personal_facts(home, tmp_path):
    home.remember("I am colour-blind.", scope="user")
    (done,) = home.export("claude", to=tmp_path / "dots" / "rules", scope="user")
    (tmp_path / "dots" / ".git").mkdir()
    home.remember("I live in Oslo.", scope="user")
    assert "Oslo" not in text_of([done]) and "never go into a repository" in home.status().notices[0]


def test_files_already_in_a_chosen_folder_are_left_out(cli, tmp_path, written):
    (tmp_path / "out").mkdir()
    (tmp_path / "out" / "team.instructions.md").write_text("Team rule.")
    core = cli("remember", "Use pnpm.").out.strip()
    assert cli("export", "copilot", "--to", "out").code == 0
    assert set(written(tmp_path / "out")) == {"team.instructions.md", f"{core}.instructions.md"}
    cli("forget", core, "--reason", "old", "--now")
    assert written(tmp_path / "out") == {"team.instructions.md": "Team rule."} and cli("drafts", "--json").json == []


def test_a_memory_file_of_the_users_is_not_taken_over(cli, tmp_path):
    (tmp_path / "MEMORY.md").write_text("Mine.")
    refused = cli("export", "memory", "--scope", "global", "--to", tmp_path)
    assert refused.code == 1 and (tmp_path / "MEMORY.md").read_text() == "Mine."


@pytest.mark.parametrize(
    ("own", "codec"),
    [
        ("# Rules\nBe kind.", "utf-8"),
        ("\ufeff# Règles\r\nBe kind.\r\n", "utf-8"),
        ("\ufeff# Règles\r\nBe kind.\r\n", "utf-16-le"),
        ("# Règles\r\n", "cp1252"),
        ("# Rules\rBe kind.\r", "utf-8"),
        (f"```\n{BEGIN}\n{END}\n```\n", "utf-8"),
    ],
)
def test_the_rest_of_agents_md_is_left_byte_for_byte(repo, home, own, codec):
    path, after = repo / "AGENTS.md", "Below.  \n\n".encode(codec)
    path.write_bytes(own.encode(codec))
    path.chmod(0o640)
    mode = path.stat().st_mode
    home.remember(f"One.\n{END}\n@import.md")
    home.export("agents")
    path.write_bytes(path.read_bytes() + after)
    home.remember("Two.")
    raw, newline = path.read_bytes(), re.search(r"\r\n|\r|\n", own)[0]
    assert raw.startswith(own.encode(codec)) and raw.endswith(f"- Two.{newline}{END}{newline}".encode(codec) + after)
    assert raw.decode(codec).count(END) == own.count(END) + 1
    assert path.stat().st_mode == mode and home.drafts() == []


def test_broken_markers_stop_a_refresh_but_not_a_purge(repo, home):
    core = home.remember("The vault is in room 12.")
    home.export("agents")
    (repo / "AGENTS.md").write_text(f"Mine.\n{BEGIN}\n- The vault is in room 12.\n")
    home.forget(core.id, "private", now=True)
    assert (repo / "AGENTS.md").read_text() == f"Mine.\n{BEGIN}\n" and END in home.status().notices[0]


@needs_symlinks
def test_a_symbolic_link_is_followed_only_within_the_checkout(repo, cli, tmp_path):
    cli("remember", "Use pnpm.")
    outside = tmp_path / "profile"
    outside.write_text("Mine.")
    (repo / "AGENTS.md").symlink_to(outside)
    assert cli("export", "agents", "--scope", "project").code == 1
    (repo / "AGENTS.md").unlink()
    real = repo / "CLAUDE.md"
    (repo / "AGENTS.md").symlink_to(real)
    cli("export", "agents")
    assert (repo / "AGENTS.md").is_symlink() and "pnpm" in real.read_text()
    real.unlink()
    real.symlink_to(outside)
    assert "symbolic link" in cli("remember", "Use tabs.").err and outside.read_text() == "Mine."


def test_a_target_that_cannot_be_written_warns_and_catches_up(repo, cli, monkeypatch):
    cli("export", "agents")

    def full(descriptor):
        raise OSError(28, "No space left on device")

    with monkeypatch.context() as patched:
        patched.setattr(os, "fsync", full)
        stored = cli("remember", "Use pnpm.")
        assert stored.code == 0 and "no space left" in stored.err and "no space left" in cli("status").out
        assert [path.name for path in repo.iterdir()] == [".git"]
    assert "no space" not in cli("status").out and "pnpm" in (repo / "AGENTS.md").read_text()


def test_a_link_follows_its_checkout_and_retires_nothing_meanwhile(repo, home, tmp_path, monkeypatch):
    home.remember("Use pnpm.")
    home.export("claude", scope="project")
    monkeypatch.chdir(tmp_path)
    moved = repo.rename(tmp_path / "moved")
    home.remember("Prefer rebase.")
    assert not repo.exists() and home.drafts() == [] and "no longer there" in home.status().notices[0]
    monkeypatch.chdir(moved)
    home.remember("Use tabs.")
    assert next((moved / ".claude/rules/nightcap").iterdir()).read_text() == "- Use pnpm.\n- Use tabs.\n"


def test_an_export_that_is_not_linked_is_reported_by_a_purge(repo, cli):
    core = cli("remember", "The vault is in room 12.").out.strip()
    cli("export", "agents", "--no-link")
    assert cli("links", "--json").json == []
    assert "AGENTS.md still holds" in cli("forget", core, "--reason", "private", "--now").err
    assert cli("remember", "Use tabs.").err == "" and "still holds" in cli("status").out
    cli("export", "agents")
    assert "vault" not in (repo / "AGENTS.md").read_text() and cli("drafts", "--json").json == []


def test_processes_that_write_at_once_lose_nothing(repo, home):
    home.export("agents")
    program = (
        "import sys; from nightcap.api import Nightcap\n"
        "with Nightcap() as n:\n for letter in 'bcdef': n.remember(f'{sys.argv[1]} {letter}')"
    )
    writers = [subprocess.Popen([sys.executable, "-c", program, name]) for name in ("ash", "elm", "oak")]
    assert [writer.wait() for writer in writers] == [0, 0, 0]
    assert (repo / "AGENTS.md").read_text().count("\n- ") == 15 and home.drafts() == []


def test_jsonl_is_the_whole_home(cli, tmp_path):
    cli("remember", "Use pnpm.")
    printed = cli("export", "jsonl").out
    assert "Use pnpm." in printed and all(json.loads(line) for line in printed.splitlines())
    assert cli("export", "jsonl", "--to", "all.jsonl").code == 0 and "pnpm" in (tmp_path / "all.jsonl").read_text()


def test_another_repository_at_the_same_path_gets_none_of_the_memory(repo, home, written):
    home.remember("Use pnpm.")
    home.export("agents", scope="project")
    shutil.rmtree(repo / ".git")
    (repo / "AGENTS.md").write_text("Theirs.\n")
    (repo / ".git").mkdir()
    home.remember("Use cargo.")
    assert home.drafts() == [] and written(repo) == {"AGENTS.md": "Theirs.\n"}
    assert text_of(home.export("agents", scope="project")) == f"Theirs.\n\n{BEGIN}\n- Use cargo.\n{END}\n"


def test_a_folder_that_has_gone_retires_nothing_and_is_written_again_on_request(repo, home):
    home.remember("Use pnpm.")
    home.export("claude", scope="project")
    shutil.rmtree(repo / ".claude")
    assert home.drafts() == [] and "folder is gone" in home.status().notices[0]
    assert text_of(home.export("claude", scope="project")) == "- Use pnpm.\n"


def test_a_purge_removes_what_a_killed_writer_left(repo, home, written):
    core = home.remember("The vault is in room 12.")
    home.export("agents", scope="project")
    shutil.copy(repo / "AGENTS.md", repo / ".AGENTS.md.0123abcd.tmp")
    home.forget(core.id, "private", now=True)
    assert written(repo) == {"AGENTS.md": f"{BEGIN}\n{END}\n"}


def test_a_sleep_logs_an_overflow_without_the_files_entries(cli, home, monkeypatch):
    monkeypatch.setenv("NIGHTCAP_GLOBAL_BUDGET", "100")
    cli("pin", cli("remember", "The vault is behind the Vermeer.").out.strip())
    cli("export", "memory")
    for _ in range(2):
        home.add("Staging is rebuilt from the main branch on Monday mornings, before the weekly demonstration.")
    monkeypatch.setenv("NIGHTCAP_AUTO_APPROVE", "all")
    said = cli("sleep", "--model", "none").err
    assert "does not fit" in said and "Vermeer" not in said
