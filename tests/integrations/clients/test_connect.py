import json
import os
import stat
import subprocess
import tomllib
from pathlib import Path

import pytest

from nightcap.integrations.clients import catalogue, connecting
from nightcap.integrations.clients.jsonc import Document
from nightcap.server import tokens

THEIRS = """\
// Servers for this repository.
{
\t"servers": {
\t\t/* Do not "fix" this, } */
\t\t"docs": {"url": "https://example.com//mcp", "name": "café"}, // still in use
\t},
\t"inputs": [{"id": "key", "type": "promptString"}]
}
"""


@pytest.fixture(autouse=True)
def user(tmp_path, monkeypatch):
    for name in ("XDG_CONFIG_HOME", "COPILOT_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path / "user"))
    (tmp_path / ".git").mkdir()


def saved(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(name)


@pytest.mark.parametrize(
    ("arguments", "file", "key"),
    [
        (["vscode"], ".vscode/mcp.json", "servers"),
        (["visual-studio"], ".vs/mcp.json", "servers"),
        (["visual-studio", "--user"], "user/.mcp.json", "servers"),
        (["copilot-cli"], "user/.copilot/mcp-config.json", "mcpServers"),
        (["claude-code"], ".mcp.json", "mcpServers"),
        (["claude-code", "--user"], "user/.claude.json", "mcpServers"),
        (["gemini"], ".gemini/settings.json", "mcpServers"),
        (["gemini", "--user"], "user/.gemini/settings.json", "mcpServers"),
        (["cursor"], ".cursor/mcp.json", "mcpServers"),
        (["cursor", "--user"], "user/.cursor/mcp.json", "mcpServers"),
    ],
)
def test_each_client_gets_its_file_from_anywhere_in_the_checkout(cli, tmp_path, monkeypatch, arguments, file, key):
    Path("src").mkdir()
    monkeypatch.chdir("src")
    printed = cli("connect", *arguments)
    assert str(tmp_path / file) in printed.err and not (tmp_path / file).exists()
    assert printed.json[key]["nightcap"]["args"][-1] == "mcp"
    assert printed.json[key]["nightcap"]["env"]["NIGHTCAP_HOME"] == str(tmp_path / "home")
    assert [each["written"] for each in cli("connect", *arguments, "--write", "--json").json] == [True]
    assert json.loads((tmp_path / file).read_text("utf-8")) == printed.json
    assert [each["written"] for each in cli("connect", *arguments, "--write", "--json").json] == [False]


def test_the_command_runs_without_this_shells_path(cli):
    server = cli("connect", "vscode").json["servers"]["nightcap"]
    ran = subprocess.run([server["command"], *server["args"][:-1], "--version"], capture_output=True, check=True)
    assert ran.stdout.startswith(b"nightcap ")


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_a_merge_only_inserts(cli, encoding, newline):
    before = THEIRS.replace("\n", newline)
    file = saved(".vscode/mcp.json", before.encode(encoding))
    assert cli("connect", "vscode", "--write").code == 0
    after = file.read_bytes().decode(encoding)
    head, tail = before.split("// still in use")
    assert after.startswith(f'{head}// still in use{newline}\t\t"nightcap": {{{newline}\t\t\t"type"')
    assert after.endswith(tail) and "\n" not in after.replace(newline, "")
    assert file.read_bytes() == after.encode(encoding)


def test_changing_transport_keeps_the_users_keys_and_never_writes_the_token(cli, monkeypatch):
    entry = {"command": "old", "args": [], "env": {"A": "1"}, "tools": ["recall"], "timeout": 5}
    file = saved("user/.copilot/mcp-config.json", json.dumps({"mcpServers": {"nightcap": entry}}, indent=2))
    cli("connect", "copilot-cli", "--write")
    assert json.loads(file.read_text())["mcpServers"]["nightcap"]["env"]["A"] == "1"
    monkeypatch.setenv("NIGHTCAP_TOKEN", "hunter2-hunter2")
    cli("connect", "copilot-cli", "--write", "--http", "--port", "7500")
    assert json.loads(file.read_text())["mcpServers"]["nightcap"] == {
        "type": "http",
        "url": "http://127.0.0.1:7500/mcp/",
        "headers": {"Authorization": "Bearer ${NIGHTCAP_TOKEN}"},
        "tools": ["recall"],
        "timeout": 5,
    }


def test_vscode_asks_for_a_token_only_if_there_is_one(cli, tmp_path):
    assert cli("connect", "vscode", "--http", "--user").json == {
        "servers": {"nightcap": {"type": "http", "url": "http://127.0.0.1:7420/mcp/"}}
    }
    token, file = tokens.generate(tmp_path / "home"), saved(".vscode/mcp.json", THEIRS)
    for _ in range(2):
        cli("connect", "vscode", "--http", "--write")
    merged = Document(file.read_text("utf-8"))
    assert [each["id"] for each in merged.get(["inputs"])] == ["key", "nightcap-token"]
    assert merged.get(["servers", "nightcap", "headers"]) == {"Authorization": "Bearer ${input:nightcap-token}"}
    assert token not in merged.text


@pytest.mark.parametrize(
    ("client", "name", "event", "theirs"),
    [
        ("claude-code", ".claude/settings.local.json", "Stop", {"hooks": [{"type": "command", "command": "make"}]}),
        ("copilot-cli", "user/.copilot/hooks/nightcap.json", "agentStop", {"type": "command", "bash": "make"}),
        ("codex", "user/.codex/hooks.json", "UserPromptSubmit", {"hooks": [{"type": "command", "command": "make"}]}),
        ("gemini", ".gemini/settings.json", "SessionStart", {"hooks": [{"type": "command", "command": "make"}]}),
    ],
)
def test_the_hook_is_added_once_beside_the_users_and_follows_a_move(cli, monkeypatch, client, name, event, theirs):
    file = saved(name, json.dumps({"hooks": {event: [theirs], "Other": [theirs]}}))
    for path in ("/first/nightcap", "/first/nightcap", "/moved here/nightcap"):
        for module in (catalogue, connecting):
            monkeypatch.setattr(module, "program", lambda path=path: [path])
        assert cli("connect", client, "--write", "--hook").code == 0
        hooks = json.loads(file.read_text())["hooks"]
        assert (len(hooks[event]), hooks[event][0], hooks["Other"]) == (2, theirs, [theirs])
        assert path in json.dumps(hooks[event][1])
    assert "/first" not in file.read_text()


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('{\n"hooks": {]', "line 2, column 11"),
        ("[]", "top level"),
        ('{"hooks": {"Stop": 1}}', "hooks.Stop"),
        (b"\xff{", "UTF-8"),
    ],
)
def test_a_file_that_cannot_be_merged_stops_every_write(cli, content, said):
    file = saved(".claude/settings.local.json", content)
    before, result = file.read_bytes(), cli("connect", "claude-code", "--write", "--hook")
    assert (result.code, said in result.err) == (1, True)
    assert file.read_bytes() == before and not Path(".mcp.json").exists()


def test_wrong_usage_writes_nothing(cli):
    assert [cli("connect", *wrong, "--write").code for wrong in (["vim"], ["cursor", "--port", "1"])] == [2, 2]
    assert cli("connect", "cursor", "--hook", "--write").code == 1
    assert not Path(".cursor").exists()


@pytest.mark.skipif(os.name == "nt", reason="modes and links are POSIX's")
def test_a_link_stays_a_link_and_a_private_file_private(cli):
    real = saved("dotfiles/mcp.json", "// nothing yet")
    real.chmod(0o600)
    Path(".mcp.json").symlink_to(real)
    cli("connect", "claude-code", "--write")
    assert Path(".mcp.json").is_symlink() and stat.S_IMODE(real.stat().st_mode) == 0o600
    assert real.read_text().startswith('// nothing yet\n{\n  "mcpServers": {\n    "nightcap": {\n      "type"')


def test_outside_a_checkout_the_url_names_no_project(cli, tmp_path):
    (tmp_path / ".git").rmdir()
    assert cli("connect", "vscode", "--http").json["servers"]["nightcap"]["url"].endswith("/mcp/")


def test_codexs_file_keeps_the_users_own_and_changes_transport(cli, monkeypatch):
    theirs = '# Mine.\r\nmodel = "m"\r\n\r\n[mcp_servers.docs]\r\nurl = "https://example.com" # in use\r\n'
    file = saved("user/.codex/config.toml", theirs)
    printed = tomllib.loads(cli("connect", "codex").out)["mcp_servers"]["nightcap"]
    assert [cli("connect", "codex", "--write", "--json").json[0]["written"] for _ in range(2)] == [True, False]
    assert file.read_bytes().decode().startswith(theirs)
    assert tomllib.loads(file.read_text())["mcp_servers"]["nightcap"] == printed and printed["args"][-1] == "mcp"
    monkeypatch.setenv("NIGHTCAP_TOKEN", "hunter2-hunter2")
    cli("connect", "codex", "--write", "--http")
    server = tomllib.loads(file.read_text())["mcp_servers"]["nightcap"]
    assert server == {"url": "http://127.0.0.1:7420/mcp/", "bearer_token_env_var": "NIGHTCAP_TOKEN"}


@pytest.mark.parametrize("content", ["model = ", "mcp_servers = 1"])
def test_toml_that_cannot_be_merged_is_left_alone(cli, content):
    file = saved("user/.codex/config.toml", content)
    assert (cli("connect", "codex", "--write").code, file.read_text()) == (1, content)


def test_claude_codes_hook_never_depends_on_a_shells_quoting(cli, monkeypatch):
    def installed(path):
        monkeypatch.setattr(connecting, "program", lambda: [path])
        cli("connect", "claude-code", "--write", "--hook")
        [group] = json.loads(Path(".claude/settings.local.json").read_text())["hooks"]["Stop"]
        return group["hooks"][0]["command"], group["hooks"][0].get("args")

    assert installed("C:\\My Tools\\nightcap.exe") == ("C:\\My Tools\\nightcap.exe", ["learn", "--hook"])
    assert installed("/bin/nightcap") == ("/bin/nightcap learn --hook", None)
    assert json.loads(Path(".mcp.json").read_text())["mcpServers"]["nightcap"]["alwaysLoad"] is True
