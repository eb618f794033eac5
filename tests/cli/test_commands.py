import io
import json
import subprocess
import sys

import pytest
from days import contents, pending, slept

from nightcap.cli import commands

SIXTY, FIVE = "The cache TTL is 60 seconds.", "The cache TTL is 300 seconds."
HEAVY = {"chromadb", "llama_cpp", "numpy", "onnxruntime", "networkx", "pydantic", "jinja2", "httpx", "fastapi", "rich"}


def test_the_contract_from_note_to_search(script, cli):
    entry_id = cli("add", SIXTY, "--topic", "cache").out.strip()
    assert cli("sleep").code == 0
    (draft,) = cli("drafts", "--json").json
    assert {"id", "status", "attempt", "terminal"} <= draft.keys()
    (operation,) = draft["operations"]
    assert (operation["kind"], operation["source_ids"], operation["target_id"]) == ("new_core", [entry_id], None)
    assert cli("approve", operation["id"][:6]).code == 0
    for command in (["list", "--tier", "long"], ["search", "ttl"]):
        (core,) = cli(*command, "--json").json
        assert (core["content"], core["status"], core["source_ids"]) == (SIXTY, "current", [entry_id])
    assert core["id"][:8] in cli("why", entry_id).out and SIXTY in cli("why", core["id"]).out
    assert [draft["status"] for draft in cli("drafts", "--status", "all", "--json").json] == ["closed"]


@pytest.mark.parametrize(
    "command",
    [
        "sleep",
        "redraft",
        "approve all",
        "reject all",
        "drafts",
        "show",
        "status",
        "conflicts",
        "list",
        "stats",
        "calls",
    ],
)
def test_nothing_to_do_is_success_and_json(script, cli, command):
    assert cli(*command.split()).code == 0
    assert isinstance(cli(*command.split(), "--json").json, list | dict)


@pytest.mark.parametrize(
    ("command", "code"),
    [
        (["add", "  "], 1),
        (["add", "x", "--at", "soonish"], 1),
        (["add", "x", "--scope", "project"], 1),
        (["add", "x", "--scope", "team"], 2),
        (["approve", "nope"], 1),
        (["approve"], 2),
        (["deny", "nope"], 2),
        (["why", "%"], 1),
        (["search", " "], 1),
        (["propose", "missing.json"], 1),
        (["sleep", "--model", "missing.gguf"], 1),
        (["models", "pull", "huge"], 1),
    ],
)
def test_bad_input_is_one_sentence(cli, command, code):
    result = cli(*command)
    assert (result.code, result.out) == (code, "")
    assert code == 2 or len(result.err.splitlines()) == 1


def test_a_verdict_given_twice_is_refused(home, cli):
    (operation,) = slept(home, SIXTY)
    assert [cli("approve", operation.draft_id).code, cli("approve", operation.draft_id).code] == [0, 1]
    assert "already approved" in cli("deny", operation.id, "--critique", "No.").err


def test_show_has_sources_a_word_diff_and_earlier_attempts(home, script, cli):
    script.opinion.tell("repair", "to_supersede", "That is a change.")
    home.remember(SIXTY)
    assert cli("deny", slept(home, FIVE)[0].id, "--critique", "That is a change.", "--redraft").code == 0
    shown = cli("show").out
    assert all(part in shown for part in ("[-60-]{+300+}", "source", "attempt 1", "That is a change.", "MEMORY.md"))


def test_min_confidence_clears_only_the_easy_ones(home, script, cli):
    script.opinion.tell("lasting", {"lasting": 0.7}, "Lunch is at noon.")
    slept(home, SIXTY, "Lunch is at noon.")
    assert cli("approve", "--min-confidence", "0.9").code == 0
    assert (contents(home.cores()), contents(pending(home))) == ([SIXTY], ["Lunch is at noon."])


def test_a_proposal_only_warns_and_an_inverting_rewording_needs_force(home, cli, tmp_path):
    core, entry = home.remember("Always sign release tags."), home.add("Signed the release tag.")
    attach = {"kind": "attach", "source_ids": [entry.id], "target_id": core.id, "restated": "Never sign release tags."}
    invented = {"kind": "new_core", "content": "Tags are signed on port 99.", "source_ids": [entry.id]}
    (tmp_path / "draft.json").write_text(json.dumps({"operations": [attach, invented]}))
    assert "lack 99" in cli("propose", "draft.json").err
    assert cli("approve", "all").code == 1 and len(pending(home)) == 1
    assert cli("approve", "all", "--force").code == 0 and "Never sign release tags." in contents(home.cores())
    assert cli("undo", core.id, "--rewording").code == 0 and "Always sign release tags." in contents(home.cores())


def test_review_takes_one_key_a_verdict(home, cli, monkeypatch):
    first, second, third, fourth = slept(home, *(f"Rule {name} holds." for name in ("alpha", "beta", "gamma", "delta")))
    monkeypatch.setattr(sys, "stdin", io.StringIO("?\na\nd\n\nd\nMeh.\nr\ns\ny\ne\nAn edited rule.\n\n\n"))
    assert cli("review").code == 0
    assert contents(home.cores()) == [first.content, "An edited rule."]
    assert [home.show(op.id)[0].operation.status for op in (second, third, fourth)] == ["denied", "rejected", "pending"]


def test_control_characters_and_markup_print_as_text(home, cli, monkeypatch):
    home.remember("[bold red]x[/] \r bell\x07")
    for is_terminal in (False, True):
        monkeypatch.setattr(type(sys.stdout), "isatty", lambda _, answer=is_terminal: answer, raising=False)
        shown = cli("list").out
        assert "[bold red]x[/]" in shown and "\\x07" in shown and "\r" not in shown


@pytest.mark.parametrize("command", [["--help"], ["add", "Use tabs in Makefiles."], ["context"]])
def test_quick_commands_import_no_heavy_library(command):
    run = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "nightcap.cli", *command], capture_output=True, text=True, check=True
    )
    loaded = {line.rpartition("|")[2].strip() for line in run.stderr.splitlines()}
    assert not HEAVY & loaded and "nightcap.api.reviewing" not in loaded


def test_a_prompts_hook_loads_neither_the_facade_nor_more_than_one_thread(monkeypatch):
    program = (
        "import atexit, os, sys\n"
        "from nightcap.cli.app import main\n"
        "atexit.register(lambda: print(os.environ['OPENBLAS_NUM_THREADS'], *sys.modules))\n"
        "main()\n"
    )
    monkeypatch.setenv("NIGHTCAP_THREADS", "2")
    monkeypatch.delenv("OPENBLAS_NUM_THREADS", raising=False)
    command = [sys.executable, "-c", program, "context", "--for", "Deploy it."]
    threads, *loaded = subprocess.run(command, capture_output=True, text=True, check=True).stdout.split()
    assert threads == "1" and "numpy" in loaded
    assert not {"nightcap.api.nightcap", "nightcap.memory.scanner.rule", "threadpoolctl", "psutil"} & set(loaded)


@pytest.mark.parametrize("arguments", [["--help"], ["add", "--help"], ["context", "-h"], ["approve", "--help"]])
def test_loading_only_part_of_the_program_changes_no_help(cli, capsys, arguments):
    with pytest.raises(SystemExit):
        commands.whole()(arguments, prog_name="nightcap")
    whole = capsys.readouterr().out
    assert "Usage: nightcap" in whole and cli(*arguments).out == whole
