import json
import os
from datetime import UTC, datetime

import pytest

from nightcap.api import InvalidInput

MARCH = datetime(2026, 3, 14, 9, 30, tzinfo=UTC)
RULE = """\
---
name: real-database-in-tests
description: Tests: no mocks of the database
metadata:
  type: feedback
  modified: 2026-03-14T09:30:00.000Z
---

Run integration tests against a real database.

**Why:** A mock hid a broken migration.

**How to apply:**

- Start it with `make db`.

Keep fixtures small.
"""


@pytest.fixture
def load(home, tmp_path):
    def run(files, name=None):
        for path, text in files.items():
            file = tmp_path / "in" / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text if isinstance(text, str) else json.dumps(text), encoding="utf-8")
            os.utime(file, (MARCH.timestamp(), MARCH.timestamp()))
        added = home.import_notes(tmp_path / "in" / (name or "")).added
        return sorted((entry for entry in home.entries(scope="all") if entry.id in added), key=lambda e: e.arrival)

    return run


def words(entries):
    return [entry.content for entry in entries]


def test_claude_codes_memory_keeps_a_rule_with_its_reasons(load):
    index = "# Memory\n- [Real database](feedback_db.md) — no mocks\n\n## Build\n- Use make.\n"
    role = "---\nname: role\ndescription: 'The user''s job is data science'\ntype: user\n---\n"
    own, rule, other, about = load({"MEMORY.md": index, "feedback_db.md": RULE, "user_role.md": role})
    assert own.content == "Build: Use make."
    assert rule.content == (
        "Run integration tests against a real database.\n**Why:** A mock hid a broken migration.\n"
        "**How to apply:**\n- Start it with `make db`."
    )
    assert (rule.topic, rule.observed_at) == ("real database in tests", MARCH)
    assert rule.extra == {"about": "Tests: no mocks of the database"}
    assert other.content == "Keep fixtures small."
    assert (about.content, about.scope) == ("The user's job is data science", "user")


def test_a_later_date_on_the_file_does_not_make_its_notes_new(load):
    load({"a.md": RULE})
    assert words(load({"a.md": RULE.replace("03-14", "04-01") + "\nSeed it.\n"})) == ["Seed it."]


def test_what_was_imported_without_its_headings_and_then_purged_stays_away(load, home):
    [entry] = load({"notes.md": "## Left\n- Export to PDF\n"})
    home.forget(entry.id, now=True)
    assert load({"progress.md": "## Left\n- Export to PDF\n"}, "progress.md") == []


def test_the_reference_servers_graph(load):
    entity = {"type": "entity", "name": "billing", "entityType": "service", "observations": ["Runs on port 8443"]}
    relation = {"type": "relation", "from": "billing", "to": "ledger", "relationType": "depends_on"}
    found = load({"memory.jsonl": f"{json.dumps(entity)}\n{json.dumps(relation)}"})
    assert words(found) == ["billing (service): Runs on port 8443", "billing depends on ledger."]
    assert {(entry.topic, entry.observed_at) for entry in found} == {("billing", MARCH)}
    assert load({"graph.json": {"entities": [entity], "relations": [relation]}}) == []


def test_a_basic_memory_note(load):
    note = (
        "---\ntitle: Queue\npermalink: decisions/queue\ncreated: 2026-01-02T00:00:00Z\ntags:\n- x\n---\n# Queue\n"
        "## Observations\n- [decision] Retry three times #queue #retry (see #12)\n- [reason] More hides faults.\n"
        "- [rejected] Use [[Redis]]\n- [rule] Post outages in #ops\n"
        "## Relations\n- depends_on [[Worker]]\n- [[Other]]\n"
    )
    found = load({"queue.md": note})
    assert words(found) == [
        "Queue > decision: Retry three times (see #12)\nWhy: More hides faults.",
        "Queue > rejected: Use Redis",
        "Queue > rule: Post outages in #ops",
        "Queue depends on Worker.",
    ]
    assert (found[0].topic, found[0].observed_at) == ("Queue", datetime(2026, 1, 2, tzinfo=UTC))


def test_clines_unbuilt_feature_reads_as_unbuilt(load):
    progress = "# Progress\n## What works\n- [x] Login\n## Left to build\n### Reports\n- Export to PDF\n- [ ] Charts\n"
    assert words(load({"memory-bank/progress.md": progress})) == [
        "What works: Done: Login",
        "Left to build > Reports: Export to PDF",
        "Left to build > Reports: Not done: Charts",
    ]


def test_serenas_memory_is_named_by_its_file(load):
    [entry] = load({".serena/memories/when_done.md": "- Run `make lint`.\n"}, ".serena")
    assert (entry.content, entry.topic, entry.observed_at) == ("when done: Run `make lint`.", "when done", MARCH)


def test_a_mem0_export(load):
    kept = {"id": "m1", "memory": "Prefers tea", "user_id": "ada", "categories": ["food"], "metadata": None}
    kept |= {"created_at": "2025-01-01T00:00Z", "updated_at": "2026-03-14T09:30Z", "expiration_date": "2999-01-01"}
    deleted = {"id": "m2", "content": "Prefers coffee", "state": "deleted", "app": None}
    [entry] = load({"mem0.json": {"results": [kept, deleted]}})
    assert (entry.content, entry.topic, entry.observed_at) == ("ada: Prefers tea", "food", MARCH)
    assert entry.ends_at.year in (2998, 2999)
    assert load({}) == []


def test_the_markdown_that_mem0s_plugin_exports(load):
    head = "---\nid: {}\ncreated_at: 2026-03-14T09:30:00Z\ntype: \nconfidence: \nfiles: {}\ncategories: {}\n---\n"
    rule = "Prices are in cents.\n\n---\n\nFloats lost money."
    text = f"{head.format('m1', 'pay.py', 'billing')}{rule}\n\n{head.format('m2', '', '')}Tests need TZ=UTC.\n"
    first, second = load({"mem0-export-shop.md": text})
    assert (first.content, first.topic, first.extra) == (rule, "billing", {"files": "pay.py"})
    assert (second.id, second.content, second.topic, second.observed_at) == ("m2", "Tests need TZ=UTC.", None, MARCH)


@pytest.mark.parametrize(
    ("record", "said"),
    [
        ([["Time", "Memory Content"], ["8d ago", "Prefers tea"]], "line 1: It is a list within a list"),
        ({"type": "codegraph", "dependents": []}, "'type', 'dependents'"),
        ({"type": "entity", "name": "a", "observations": [{"text": "b"}]}, "not a list of texts"),
        ({"entities": ["a"], "relations": []}, "neither an entity nor a relation"),
    ],
)
def test_an_unknown_shape_is_refused_by_name(load, record, said):
    with pytest.raises(InvalidInput, match=said):
        load({"memory.jsonl": record})


def test_an_included_file_is_read_once_and_only_from_the_same_folder(load, caplog):
    files = {"p/CLAUDE.md": "@AGENTS.md\n@../secret.md\n\n- @types/node", "p/AGENTS.md": "Use pnpm.\n\n@CLAUDE.md"}
    assert words(load(files | {"secret.md": "Private."}, "p/CLAUDE.md")) == ["@types/node", "Use pnpm."]
    assert "@../secret.md was not followed" in caplog.text


def test_any_markdown_keeps_reasons_and_a_contrary_parent_heading(load):
    page = "Pin versions.\n\nWhy: builds drift.\n\n## Avoid\n### State\n- Globals\n"
    assert words(load({"rules.md": page})) == ["Pin versions.\nWhy: builds drift.", "Avoid > State: Globals"]
