import pytest
from by_hand import change, text
from days import queued
from home_checks import files_holding
from hypothesis import given
from hypothesis import strategies as st

from nightcap.api import InvalidInput, NotFound, Refused
from nightcap.memory.exporting.adopted import rules

AGENTS = """\
# Shop

## Testing

* Run `make test` before
  each commit.
* Fixtures live in `tests/data`.
  - Keep them small.

<!-- ask Dana before changing this -->

Check the coverage with:

```sh
make cover
```

## Releases

1. Tag the release.
2. Push the tag.

| Command     | Use          |
| ----------- | ------------ |
| `make dist` | builds wheels |

**Always:**

- Sign the tag

**Never:**

- Sign the tag
- Force push to main
"""
RULES = [
    ("Shop > Testing", "Run `make test` before each commit."),
    ("Shop > Testing", "Fixtures live in `tests/data`.\n- Keep them small."),
    ("Shop > Testing", "Check the coverage with:\n\n```sh\nmake cover\n```"),
    ("Shop > Releases", "Tag the release."),
    ("Shop > Releases", "Push the tag."),
    ("Shop > Releases > Command | Use:", "| `make dist` | builds wheels |"),
    ("Shop > Releases > Always:", "Sign the tag"),
    ("Shop > Releases > Never:", "Sign the tag"),
    ("Shop > Releases > Never:", "Force push to main"),
]


@pytest.fixture
def agents(repo):
    path = repo / "AGENTS.md"
    path.write_bytes(AGENTS.encode())
    return path


def test_each_rule_becomes_a_core_and_no_byte_changes(home, agents):
    earlier = home.remember("Tag the release.")
    home.remember("The office is in Ghent.")
    done = home.adopt(agents)
    assert [core.content for core in done.cores] == [content for _, content in RULES]
    assert [core.topic for core in done.cores if core != earlier] == [t for t, _ in RULES[:3] + RULES[4:]]
    assert (done.new, len({core.id for core in done.cores})) == (len(RULES) - 1, len(RULES))
    assert home.adopt(agents).new == 0
    home.sleep("none")
    assert (text(agents), queued(home)) == (AGENTS, [])


@pytest.mark.parametrize(
    ("spelt", "words"),
    [
        (AGENTS.encode(), "Be brief:"),
        (AGENTS.replace("\n", "\r\n").encode("utf-16"), "# Two\n\n```\nlines"),
        (AGENTS.strip().encode("utf-8-sig"), "@import.md"),
    ],
    ids=["plain", "wide", "unended"],
)
def test_every_rule_survives_a_correction_or_a_retirement_and_its_undo(home, agents, spelt, words):
    agents.write_bytes(spelt)
    for core in home.adopt(agents).cores:
        corrected = home.correct(core.id, words)
        assert agents.read_bytes() != spelt and not home.status().notices
        home.undo(corrected.id)
        assert agents.read_bytes() == spelt
        retirement = home.propose([{"kind": "retire", "content": "-", "source_ids": [], "target_id": core.id}])
        home.approve(retirement.id)
        assert len(agents.read_bytes()) < len(spelt)
        home.undo(retirement.operations[0].id)
        assert agents.read_bytes() == spelt
    assert queued(home) == []


def test_a_change_rewrites_only_its_own_lines(home, agents):
    found = home.adopt(agents).cores
    home.correct(found[0].id, "Run `just check` before each commit.")
    home.correct(found[5].id, "| `make wheel` | builds wheels |")
    home.correct(found[7].id, "Sign a draft")
    expected = AGENTS.replace("`make test`", "`just check`").replace("make dist", "make wheel")
    assert text(agents) == expected.replace("- Sign the tag\n- Force", "- Sign a draft\n- Force")


def test_a_new_core_goes_where_it_fits_and_never_under_a_lead_in(home, agents):
    home.adopt(agents)
    new = [
        home.remember("Fixtures must not hold real names."),
        home.remember("Announce it in the channel.", topic="releases"),
        home.remember("Ask @dana/notes.md about <!-- lunch -->."),
    ]
    assert text(agents) == (
        AGENTS.replace("small.\n", "small.\n* Fixtures must not hold real names.\n")
        + "\nAnnounce it in the channel.\n\n## Other notes\n\n- Ask `@dana/notes.md` about <\\!-- lunch --\\>.\n"
    )
    assert queued(home) == []
    for core in new:
        home.undo(core.id)
    assert text(agents) == AGENTS


@pytest.mark.parametrize("verdict", ["approve", "reject"])
def test_hand_edits_wait_for_review(home, agents, verdict):
    home.adopt(agents)
    change(agents, "make test", "make check")
    change(agents, "1. Tag the release.\n2. Push the tag.\n", "1. Tag the release.\n")
    change(agents, "main\n", "main\n- Skip hooks\n")
    edited = text(agents)
    home.remember("Fixtures must not hold real names.")
    assert queued(home) == [
        ("supersede", "Run `make check` before each commit."),
        ("new_core", "Skip hooks"),
        ("retire", "Push the tag."),
    ]
    assert text(agents) == edited and home.show()[1].operation.topic == "Shop > Releases > Never:"
    getattr(home, verdict)("all")
    expected = edited if verdict == "approve" else AGENTS
    assert text(agents) == expected.replace("small.\n", "small.\n* Fixtures must not hold real names.\n")
    assert queued(home) == []


def test_moving_and_rewrapping_is_no_edit(home, agents):
    home.adopt(agents)
    change(agents, "* Run `make test` before\n  each commit.\n", "")
    change(agents, "## Releases\n", "## Releases\n\n- Run `make test` before each commit.\n")
    edited = text(agents)
    assert queued(home) == [] and text(agents) == edited


def test_no_rule_is_given_twice(home, agents, repo, written):
    home.remember("The office is in Ghent.")
    home.export("agents", scope="project")
    home.adopt(agents)
    home.remember("Fixtures must not hold real names.")
    for target in ("agents", "copilot", "cursor"):
        home.export(target, scope="project")
    everything = "".join(written(repo).values()) + home.context().text
    assert (everything.count("Force push"), everything.count("real names")) == (1, 1)
    assert "Ghent" in home.context().text and text(agents).count("Ghent") == 1
    rules_file = home.export("claude", scope="project")[0].files[0]
    assert "- Never: Force push to main" in text(rules_file)
    (repo / "CLAUDE.md").write_text("@AGENTS.md\n")
    assert queued(home) == [] and "Force push" not in text(rules_file)


def test_imports_are_followed_within_the_checkout(home, repo, tmp_path):
    (tmp_path / "private.md").write_text("The safe is behind the clock.")
    (repo / "docs").mkdir()
    (repo / "docs/link.md").symlink_to(tmp_path / "private.md")
    (repo / "docs/style.md").write_text("# Style\n\nUse tabs.\n\n@../CLAUDE.md\n")
    (repo / "docs/unused.md").write_text("Use spaces.")
    claude = repo / "CLAUDE.md"
    claude.write_text("@docs/style.md\n@../private.md\n@docs/link.md\n\nAsk @dana about `@docs/unused.md`.\n")
    done = home.adopt(claude)
    assert [core.content for core in done.cores] == ["Ask @dana about `@docs/unused.md`.", "Use tabs."]
    assert ["leads out" in notice for notice in done.notices] == [True, True]
    home.remember("Lines are short.", topic="style")
    assert "short" in text(repo / "docs/style.md") and "short" not in text(claude)
    with pytest.raises(Refused, match="leads out"):
        home.adopt(repo / "docs/link.md")


@pytest.mark.parametrize(
    ("name", "front", "paths"),
    [
        (".cursor/rules/a.mdc", "---\ndescription: x\nglobs: **/*.py\nalwaysApply: false\n---\n", "**/*.py"),
        (".github/instructions/a.instructions.md", "---\napplyTo: '**/*.go,go.mod'\n---\n", "**/*.go,go.mod"),
        ("web/AGENTS.md", "", "web/**"),
    ],
)
def test_a_files_glob_is_its_rules(home, repo, name, front, paths):
    path = repo / name
    path.parent.mkdir(parents=True)
    path.write_text(front + "Use tabs.\nName things well.\n")
    assert [(core.content, core.paths) for core in home.adopt(path).cores] == [
        ("Use tabs.", paths),
        ("Name things well.", paths),
    ]
    home.remember("Use pnpm.")
    home.remember("Use short lines.", paths=paths)
    assert "pnpm" not in text(path) and "short lines" in text(path) and queued(home) == []


def test_what_the_scanner_refuses_is_reported_and_left_in_the_file(home, agents, cli):
    secret = "ghp_" + "aB3dE5fG7hI9jK1lM2nO4pQ6rS8tU0vW1xY2"
    change(agents, "2. Push the tag.", f"2. Push with {secret}.")
    done = cli("adopt", str(agents))
    assert done.code == 0 and "AGENTS.md, line 21, is not adopted" in done.err and secret not in done.err
    home.correct(home.memories("Force")[0].id, "Force push anywhere")
    assert secret in text(agents) and "anywhere" in text(agents) and not files_holding(home.home, secret)


@pytest.mark.parametrize("edit", ["none", "elsewhere", "around"])
def test_a_purge_reaches_the_file(home, agents, edit):
    core = home.adopt(agents).cores[0]
    if edit != "none":
        change(agents, *(("Push", "Upload") if edit == "elsewhere" else ("each commit.", "each commit. Mind the gap.")))
    home.forget(core.id, now=True)
    assert "make test" not in text(agents) and not files_holding(home.home, "before each commit")
    assert ("* Mind the gap.\n" in text(agents)) == (edit == "around")
    assert "make test" not in str(queued(home)) and "make cover" in text(agents)


def test_an_unlinked_file_is_named_by_a_purge(home, agents):
    core = home.adopt(agents).cores[0]
    home.unlink(str(agents))
    assert "AGENTS.md still holds" in str(home.forget(core.id, now=True)) and text(agents) == AGENTS


def test_losing_the_adoption_costs_the_file_nothing(home, agents):
    backup = home.backup()
    found = home.adopt(agents).cores
    home.undo(found[0].id)
    assert (text(agents), queued(home)) == (AGENTS, [])
    home.restore(backup)
    assert (text(agents), queued(home), home.cores()) == (AGENTS, [], [])
    assert home.adopt(agents).new == len(RULES)


def test_a_missing_file_retires_nothing(home, agents):
    home.adopt(agents)
    agents.unlink()
    assert queued(home) == [] and "Force push" in home.context().text
    agents.write_bytes(AGENTS.encode())
    assert queued(home) == [] and "Force push" not in home.context().text


@pytest.mark.parametrize("raw", [b"caf\xe9 rules", b"\0\1", b"- x\n" * 5001, b"x" * 1_000_001], ids=len)
def test_a_file_that_cannot_be_read_adopts_nothing(home, agents, raw):
    agents.write_bytes(raw)
    with pytest.raises(InvalidInput, match="cannot be adopted"):
        home.adopt(agents)
    with pytest.raises(NotFound):
        home.adopt("nowhere.md")
    assert (home.cores(), home.links()) == ([], [])


def test_runs_of_markup_are_read():
    for whole in ("@a" * 5000 + " b", "a <!-- " * 5000):
        assert [rule.text for rule in rules.read(whole)] == [whole.strip()] == [rules.prose(whole)]


def test_a_bullet_may_be_followed_by_a_no_break_space():
    assert [rule.text for rule in rules.read("-\xa0Use tabs\n-\xa0Be kind\n")] == ["Use tabs", "Be kind"]


def test_diff_shows_the_adopted_file(home, agents):
    core = home.adopt(agents).cores[4]
    entry = home.add("Push the tag to origin.")
    home.propose([{"kind": "supersede", "content": entry.content, "source_ids": [entry.id], "target_id": core.id}])
    (found,) = home.diff()
    assert found.file == "AGENTS.md" and "-2. Push the tag.\n+2. Push the tag to origin.\n" in found.diff
    assert text(agents) == AGENTS


LINES = "# H;;;- a;  b;1. c.;d:;E.;```;> q;| a | b |;| - | - |;<!-- c;-->;\tx"


@given(st.lists(st.sampled_from(LINES.split(";")), max_size=14), st.sampled_from(["\n", "\r\n"]))
def test_a_rule_is_its_own_lines_and_their_words(lines, newline):
    whole = newline.join(lines)
    position = 0
    for rule in rules.read(whole):
        assert rule.start >= position and whole[rule.start :].startswith(rule.raw)
        assert not rule.text or rule.text.split() == rule.raw[len(rule.marker) :].split()
        position = rule.start + len(rule.raw)
