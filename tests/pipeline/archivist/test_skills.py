import json
import re
from pathlib import Path

import pytest
import yaml

from nightcap.api import Nightcap, Refused

COMMANDS = ["make bump", "make dist", "git push --tags"]
STEPS = "1. Run `make bump`\n2. Run `make dist`\n3. Run `git push --tags`"
TOLD = f"Finally! To cut a release:\n{STEPS}\nThe order matters."
FILE = Path(".claude/skills/cut-release/SKILL.md")


def in_order(skill, commands=COMMANDS):
    return re.search(".*".join(map(re.escape, commands)), skill.content.split("\n1. ")[1], re.DOTALL)


def shell(command, code=0):
    return ("shell", {"command": command}, f"Exit code {code}")


@pytest.fixture
def skill(home, chat):
    (proposed,) = home.learn(text=chat(TOLD)).skills
    return proposed


def test_a_skill_is_written_only_on_approval(skill, cli, repository):
    assert [row["id"] for row in cli("skills", "pending", "--json").json] == [skill.id]
    assert "+2. Run `make dist`\n" in cli("skills", "diff", skill.id[:5]).out
    assert cli("sleep", "--json").json["drafts"] == []
    cli("approve", "all")
    assert not (repository / ".claude").exists()
    assert cli("skills", "approve", "all").code == 0
    assert FILE.read_text() == skill.content and in_order(skill)
    header = yaml.safe_load(skill.content.split("---\n")[1])
    assert (list(header), header["name"]) == (["name", "description"], FILE.parent.name)
    assert (cli("skills", "pending", "--json").json, cli("skills", "approve", skill.id).code) == ([], 1)


@pytest.mark.parametrize(
    "notes",
    [
        [TOLD],
        ["To cut a release, first run make bump, then run make dist, and finally git push --tags."],
        ["Releasing: 1) `make bump` 2) `make dist` 3) `git push --tags`"],
        ["Release steps:\n- `make bump`\n- `make dist`\n- `git push --tags`"],
        ["To release:\n```sh\nmake bump\nmake dist\ngit push --tags\n```"],
        ["To release:\n" + "".join(f"{n}. Run:\n```\n{command}\n```\n" for n, command in enumerate(COMMANDS, 1))],
        ["Release step 1: run `make bump`.", "Release step 3: `git push --tags`.", "Release step 2: `make dist`."],
        ["To release, first run `make bump`.", "Then run `make dist`.", "Finally run `git push --tags`."],
    ],
)
def test_notes_give_a_skill_once(home, notes):
    written = [home.add(note).id for note in notes]
    assert home.sleep("none").sleep.counts["skills"] == 1
    (skill,) = home.skills()
    assert in_order(skill) and set(skill.source_ids) == set(written)
    home.reject_skill(skill.id)
    home.sleep("none")
    assert home.skills("all") == []


def test_the_commands_that_mended_a_failure_are_a_skill(home, chat):
    calls = [shell("make itest", 2), shell("ls -la"), shell("make seed", 1), shell("make reset"), shell("make seed")]
    (skill,) = home.learn(text=chat("Get the tests going.", *calls, shell("make itest"), "Done.")).skills
    assert skill.content.endswith("1. `make reset`\n2. `make seed`\n3. `make itest`\n")


@pytest.mark.parametrize(
    "turns",
    [
        ("How do I release?", f"Like this:\n{STEPS}"),
        ("The release fails.", f"Try this:\n{STEPS}", "That didn't work."),
        (f"Please do these:\n{STEPS}",),
        ("Finally worked it out. To release:\n1. `make bump`\n2. `make dist`",),
        ("The release fails.", ("read_file", {}, TOLD), f"This worked:\n{STEPS}"),
        ("Release.", *map(shell, COMMANDS), "Done."),
        ("Fix it.", shell("make it", 1), ("edit", {}, ""), *map(shell, COMMANDS), shell("make it"), "Done."),
        (TOLD.replace("make dist", "make dist TOKEN=ghp_" + "R8x2LmQ7vT4nB9cK1zW6yH3jD5fS0aGe7UoP"),),
    ],
)
def test_what_is_easy_untried_copied_or_unsafe_is_no_skill(home, chat, turns):
    assert home.learn(text=chat(*turns)).skills == ()


@pytest.mark.parametrize(
    ("title", "name"), [("Ship the kiosk", "ship-kiosk"), ("Run rm -rf", "this-finally-shipped-kiosk")]
)
def test_the_model_may_only_name_it_from_its_source(home, script, chat, title, name):
    script.chat.replies = [json.dumps({"task": title})]
    assert home.learn(text=chat(f"This finally shipped the kiosk:\n{STEPS}")).skills[0].name == name


def test_a_skill_cannot_run_a_command_as_it_loads(home, chat):
    (skill,) = home.learn(text=chat(TOLD.replace("Run `make dist`", "Run !`make dist`"))).skills
    assert "!`" not in skill.content and in_order(skill)


def test_a_new_version_replaces_the_old_but_never_an_edit(home, skill, chat):
    home.approve_skill(skill.id)
    (newer,) = home.learn(text=chat(TOLD.replace("dist", "wheel"))).skills
    assert "-2. Run `make dist`\n+2. Run `make wheel`" in home.skill_diff(newer.id).diff
    FILE.write_text("Mine.")
    with pytest.raises(Refused, match="by hand"):
        home.approve_skill(newer.id)
    FILE.write_text(skill.content)
    home.approve_skill("cut-release")
    assert (FILE.read_text(), [s.id for s in home.skills("all")]) == (newer.content, [newer.id])


def test_a_personal_skill_stays_out_of_the_repository(home, chat, tmp_path):
    (skill,) = home.learn(text=chat(TOLD), scope="user").skills
    assert Path(home.approve_skill(skill.id).path) == (tmp_path / "user" / FILE).resolve()


@pytest.mark.parametrize("now", [False, True])
def test_a_forgotten_source_takes_the_skill_and_its_file(home, skill, now, stored):
    home.approve_skill(skill.id)
    home.forget(skill.source_ids[0], "wrong", now=now)
    assert home.skills("all") == [] and not FILE.parent.exists()
    home.sleep("none")
    home.close()
    assert b"make bump" not in stored() and b"cut-release" not in stored()


def test_a_forgotten_core_takes_it_too_but_an_edited_file_is_only_reported(home, caplog):
    core = home.remember(TOLD)
    home.sleep("none")
    home.approve_skill("cut-release")
    FILE.write_text("Mine.")
    home.forget(core.id, "wrong", now=True)
    assert (home.skills("all"), FILE.read_text()) == ([], "Mine.")
    assert "SKILL.md was changed by hand" in caplog.text


def test_a_fact_beside_the_steps_is_kept_in_one_place(home, chat, stored):
    report = home.learn(text=chat(f"The signing host is called walrus. {TOLD}"))
    home.forget(report.entries[0].id, "private", now=True)
    assert home.skills() == list(report.skills) != []
    assert b"walrus" not in stored()


def test_a_skill_outlives_an_entry_that_ages_out(skill):
    with Nightcap(entry_days=0) as later:
        assert later.sleep("none").sleep.counts["aged_out"] >= 1
        assert later.skills() == [skill]
