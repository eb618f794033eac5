"""One turn of each real client, from a private install, with no network but a scripted model on loopback."""

import json
import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

from nightcap.api import Nightcap
from nightcap.base.settings import save_setting
from nightcap.integrations.clients import hooks

INSTALLED = os.environ.get("REAL_CLIENTS")
PORT = 8399
URL = f"http://127.0.0.1:{PORT}"
AT_START = "Releases are cut from the branch called harbour."
ON_DEMAND = "The invoice exporter in billing/export.py must round with `Decimal`, since floats lose cents on refunds."
SAID = "The invoice exporter in billing/export.py always writes UTF-8."
NOTE = "The ledger service listens on port 8443."
REPLY = "Understood."
CODEX_MODEL = f"""\
model = "scripted"
model_provider = "scripted"

[model_providers.scripted]
name = "scripted"
base_url = "{URL}/v1"
env_key = "SCRIPTED_KEY"
wire_api = "responses"

# Otherwise its first request does not wait for the server.
[mcp_servers.nightcap]
required = true
startup_timeout_sec = 120
"""
GEMINI_SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
}


@dataclass
class Client:
    command: list[str]
    environment: dict[str, str]
    logs: str


CLIENTS = {
    "claude-code": Client(
        ["claude", "-p", SAID, "--allowedTools", "mcp__nightcap"],
        {
            "ANTHROPIC_BASE_URL": URL,
            "ANTHROPIC_API_KEY": "dummy",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "MCP_TIMEOUT": "120000",
            "MCP_CONNECT_TIMEOUT_MS": "120000",
        },
        ".claude/projects",
    ),
    "copilot-cli": Client(
        ["copilot", "-p", SAID, "--allow-tool", "nightcap", "--no-auto-update"],
        {"COPILOT_PROVIDER_BASE_URL": f"{URL}/v1", "COPILOT_MODEL": "scripted", "COPILOT_OFFLINE": "true"},
        ".copilot/session-state",
    ),
    "codex": Client(["codex", "exec", SAID], {"SCRIPTED_KEY": "dummy"}, ".codex/sessions"),
    "gemini": Client(
        ["gemini", "-m", "gemini-2.5-flash", "-p", SAID, "--allowed-tools", "mcp_nightcap_remember"],
        {
            "GEMINI_API_KEY": "dummy",
            "GOOGLE_GEMINI_BASE_URL": URL,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        },
        ".gemini/tmp",
    ),
}


@pytest.fixture
def user(tmp_path, monkeypatch):
    if not INSTALLED:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("source .ci/setup.d/clients.sh first")
    for name in ("XDG_CONFIG_HOME", "COPILOT_HOME", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    folder = tmp_path / "user"
    for name in (".codex", ".gemini", "bin"):
        (folder / name).mkdir(parents=True)
    (folder / "bin" / "node").symlink_to(shutil.which("node"))
    (folder / ".codex" / "config.toml").write_text(CODEX_MODEL)
    (folder / ".gemini" / "settings.json").write_text(json.dumps(GEMINI_SETTINGS))
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setattr(hooks, "_SECONDS", 120)  # Other tests keep the machine busy.
    subprocess.run(["git", "init", "-q", "shop"], check=True)
    monkeypatch.chdir("shop")
    return folder


def one_turn(client, user):
    """What the model was sent."""
    saved = user / "requests.jsonl"
    environment = {"HOME": str(user), "PATH": f"{user}/bin:/usr/bin:/bin", **client.environment}
    environment |= {name: os.environ[name] for name in ("NIGHTCAP_HOME", "NIGHTCAP_CACHE")}
    program, *arguments = client.command
    isolated = ["unshare", "--map-root-user", "--net", "--pid", "--kill-child", "--mount-proc"]
    script = [sys.executable, Path(__file__).with_name("one_turn.py"), str(PORT), saved, NOTE, REPLY]
    command = [*isolated, *script, Path(INSTALLED, "node_modules", ".bin", program), *arguments]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300, check=False)
    assert (done.returncode, REPLY in done.stdout) == (0, True), done.stdout + done.stderr
    return [json.loads(line) for line in saved.read_text().splitlines()]


@pytest.mark.parametrize("name", CLIENTS)
def test_a_turn_recalls_writes_and_is_learnt(name, user, script, cli, tmp_path):
    with Nightcap() as home:
        home.pin(home.remember(AT_START).id)
        home.remember(ON_DEMAND)
    # With no room for the second at the start, only the prompt can bring it.
    save_setting(tmp_path / "home", "project_budget", 100)
    assert cli("connect", name, "--write", "--hook").code == 0
    has_hooks = name != "codex"  # It runs none until a person has trusted them.
    if not has_hooks:
        assert cli("export", "agents").code == 0

    first = json.dumps(next(request for request in one_turn(CLIENTS[name], user) if request.get("tools")))
    assert AT_START in first and ON_DEMAND in first
    assert ("nightcap:begin recall" in first) == has_hooks

    with Nightcap() as home:
        assert [entry.content for entry in home.entries(scope="project")] == [NOTE]
        assert len(list((home.home / "conversations").glob("*.json"))) == has_hooks
        learnt = home.learn(user / CLIENTS[name].logs)
    assert [(entry.content, entry.scope[:8]) for entry in learnt.entries] == [(SAID, "project:")]
    [finding] = [found for found in json.loads(cli("doctor", "--json").out) if found["detail"].startswith(name)]
    assert "with hooks" in finding["detail"] and "wrote: never" not in finding["detail"]
