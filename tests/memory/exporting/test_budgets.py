import json
import subprocess
import sys

import pytest

from nightcap.api import Nightcap

ONE, TWO = "Billing tests need the zone set to UTC.", "Release notes go in the changes folder."
THREE = "Staging is rebuilt on Monday mornings."


@pytest.fixture
def full(cli, monkeypatch, tmp_path):
    """MEMORY.md, linked, with room for two of the three."""
    monkeypatch.setenv("NIGHTCAP_GLOBAL_BUDGET", "100")
    cli("export", "memory")
    return [cli("remember", text).out.strip() for text in (ONE, TWO)], tmp_path / "home/files/MEMORY.md"


def test_an_overflowing_write_is_refused_with_every_entry(cli, full):
    _, path = full
    refused = cli("remember", THREE)
    assert refused.code == 0 and ONE in refused.err and TWO in refused.err and "MEMORY.md" in refused.err
    assert path.read_text() == f"- {ONE}\n- {TWO}\n"
    assert THREE in cli("memories", "staging").out and THREE in cli("status").out and THREE not in cli("context").out
    assert cli("remember", "Use tabs.").err == "" and path.read_text().endswith("- Use tabs.\n")


def test_the_default_budgets_are_exact(repo, home):
    for scope, budget in (("user", 1375), ("global", 2200), ("project", 2200)):
        home.remember("x" * (budget - 2), scope=scope)
        home.remember("é" * (budget - 3), scope=scope)
        (done,) = home.export("memory", scope=scope)
        assert done.files[0].read_text(encoding="utf-8") == f"- {'é' * (budget - 3)}\n"


def test_a_longer_correction_keeps_its_predecessors_place_and_names_what_made_room(cli, full):
    (one, two), path = full
    longer = "Billing tests need the zone set to Europe/Lisbon, in winter too."
    assert f"{two[:8]} does not fit" in cli("correct", one, longer).err
    assert path.read_text() == f"- {longer}\n"
    cli("sleep", "--model", "none")
    assert path.read_text() == f"- {longer}\n"


def test_a_successor_takes_the_place_ahead_of_those_that_wait(cli, full):
    (one, _), path = full
    cli("remember", THREE)
    changed = ONE.replace("UTC", "CET")
    cli("correct", one, changed)
    assert path.read_text() == f"- {TWO}\n- {changed}\n"


def test_a_lower_budget_cuts_nothing(cli, monkeypatch, tmp_path):
    cli("export", "memory")
    made = [cli("remember", text).out.strip() for text in (ONE, TWO, THREE)]
    monkeypatch.setenv("NIGHTCAP_GLOBAL_BUDGET", "100")
    assert "does not fit" in cli("remember", "Use tabs.").err
    assert (tmp_path / "home/files/MEMORY.md").read_text() == f"- {ONE}\n- {TWO}\n- {THREE}\n"
    cli("forget", made[0], "--reason", "old")
    assert (tmp_path / "home/files/MEMORY.md").read_text() == f"- {TWO}\n- {THREE}\n- Use tabs.\n"


def test_pin_and_unpin(cli, full):
    (one, two), path = full
    three = cli("remember", THREE).out.strip()
    assert two[:8] in cli("pin", three).err and path.read_text() == f"- {ONE}\n- {THREE}\n"
    assert cli("pin", one).code == 0 and cli("pin", two).code == 1
    assert "waits for room" in cli("unpin", three).out and path.read_text() == f"- {ONE}\n- {TWO}\n"
    assert cli("drafts", "--json").json == []


def test_a_new_project_gets_its_file_and_a_purge_reaches_it_unlinked(repo, cli, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    cli("export", "memory")
    monkeypatch.chdir(repo)
    core, path = cli("remember", ONE).out.strip(), tmp_path / "home/files/shop/MEMORY.md"
    assert path.read_text() == f"- {ONE}\n"
    cli("unlink", "all")
    cli("forget", core, "--reason", "old", "--now")
    assert path.read_text() == ""


def test_context_is_the_same_while_memory_is(repo, cli):
    assert cli("context").out == ""
    cli("remember", ONE)
    cli("remember", "I am colour-blind.", "--scope", "user")
    due = cli("intent", "Renew the domain.").out[:8]
    cli("intent", "Book the venue.", "--at", "3d")
    block = cli("context").out
    assert block == (
        f"# Memory from Nightcap\n\n## USER.md\n- I am colour-blind.\n\n## shop/MEMORY.md\n- {ONE}\n\n"
        f"## Due now\n- Renew the domain. (intent {due})\n"
    )
    cli("add", "A passing note.")
    cli("remember", ONE.lower().replace("utc", "UTC"))
    cli("sleep", "--model", "none")
    assert cli("context").out == cli("context", "--json").json["text"] == block


def test_the_plain_commands_import_nothing_heavy():
    program = (
        "import sys, nightcap.cli.commands as c; c.whole(); from nightcap.api import Nightcap\n"
        "with Nightcap() as n: n.context(); n.memories('tabs')\n"
        "assert not {'numpy', 'pydantic', 'jinja2', 'rich', 'yaml', 'chromadb'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program], check=True)


def test_diff_is_what_approval_does_and_changes_nothing(cli, full, tmp_path):
    (one, _), path = full
    operations = [
        {"kind": "supersede", "content": "Billing tests need CET.", "source_ids": [], "target_id": one},
        {"kind": "new_core", "content": THREE, "source_ids": []},
    ]
    (tmp_path / "draft.json").write_text(json.dumps({"operations": operations}))
    cli("propose", "draft.json")
    swap, extra = cli("diff", "all", "--json").json
    assert (
        swap["diff"]
        == f"--- a/MEMORY.md\n+++ b/MEMORY.md\n@@ -1,2 +1,2 @@\n-- {ONE}\n - {TWO}\n+- Billing tests need CET.\n"
    )
    assert (swap["fits"], extra["fits"]) == (True, False) and "would not fit" in cli("diff").out
    assert path.read_text() == f"- {ONE}\n- {TWO}\n"
    approved = cli("approve", "all")
    assert approved.code == 0 and "does not fit" in approved.err
    assert (
        path.read_text() == f"- {TWO}\n- Billing tests need CET.\n" and cli("diff", swap["operation"]["id"]).code == 1
    )


WORDY = "Please note that the exporter really just skips rows with no SKU."
WORKER = ["The mail worker uses 6 threads.", "The mail worker logs to Loki."]


@pytest.fixture
def small(script):
    with Nightcap(global_budget=100) as opened:
        yield opened


def upkeep(report):
    return [(operation.kind, operation.content) for draft in report.drafts for operation in draft.operations]


@pytest.mark.parametrize("verdict", [lambda home, i: home.reject(i), lambda home, i: home.deny(i, "No.")])
def test_upkeep_is_drafted_once_and_only_for_a_linked_file(small, script, verdict):
    script.chat.replies = ["The exporter skips rows with no SKU."] * 9
    small.remember(WORDY)
    small.remember(ONE)
    assert upkeep(small.sleep()) == []
    small.export("memory")
    assert upkeep(small.sleep()) == [("reword", "The exporter skips rows with no SKU.")]
    assert upkeep(small.sleep()) == []
    verdict(small, small.show()[0].operation.id)
    small.remember(TWO)
    assert upkeep(small.sleep()) == []


def test_an_approved_merge_makes_room(small, script):
    for text in (*WORKER, ONE):
        small.remember(text)
    (done,) = small.export("memory", scope="global")
    script.chat.replies = ['{"fact": "The mail worker uses 6 threads and logs to Loki."}']
    assert upkeep(small.sleep()) == [("merge", "The mail worker uses 6 threads and logs to Loki.")]
    small.approve("all")
    assert done.files[0].read_text() == f"- {ONE}\n- The mail worker uses 6 threads and logs to Loki.\n"


@pytest.mark.parametrize(
    "garbled",
    [
        "The mail worker uses 6 threads.",
        "The mail worker uses 8 threads and logs to Loki.",
        "Mail worker uses 6 threads, never logs to Loki.",
    ],
)
def test_a_merge_that_loses_invents_or_inverts_is_not_drafted(small, script, garbled):
    for text in (*WORKER, ONE):
        small.remember(text)
    small.export("memory")
    script.chat.replies = [json.dumps({"fact": garbled})]
    assert upkeep(small.sleep()) == []


def test_a_pinned_core_keeps_its_words(small, script):
    script.chat.replies = ["The exporter skips rows with no SKU."] * 9
    small.pin(small.remember(WORDY).id)
    small.remember(ONE)
    small.export("memory")
    assert upkeep(small.sleep()) == []


@pytest.mark.parametrize(
    ("fact", "lossy"),
    [
        ("Flags that have been fully rolled out are removed within two weeks.", "Flags are removed within two weeks."),
        ("It supports iOS 16 and later, and Android 12 and later.", "It supports iOS 16 and Android 12 and later."),
        ("Give answers that are short and that come with a code example.", "Give answers that are short."),
    ],
)
def test_a_shortening_keeps_every_qualification(small, script, fact, lossy):
    script.opinion.told["entailment", (lossy, fact)] = "neutral"
    small.remember(fact)
    small.remember("x" * 90)
    small.export("memory")
    script.chat.replies = [json.dumps({"fact": "x" * 90}), json.dumps({"fact": lossy})]
    assert upkeep(small.sleep()) == [] and not script.chat.replies
