"""Where each assistant keeps its MCP servers, and how it spells one."""

import os
import shutil
import sys
import sysconfig
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import platformdirs

from ...base.paths import cache_folder, client_folder, home_folder

NAME = "nightcap"
TOKEN_INPUT = {"type": "promptString", "id": "nightcap-token", "description": "Nightcap's token", "password": True}
_ASKED_FOR = f"${{input:{TOKEN_INPUT['id']}}}"


@dataclass(frozen=True)
class Client:
    key: str
    """The top-level object that holds the servers."""
    project_file: str | None
    user_file: Callable[[], Path]
    token: str
    """What the client replaces with the token, which is never written down."""
    extra: dict[str, Any] = field(default_factory=dict)

    @property
    def asks_for_token(self) -> bool:
        return self.token == _ASKED_FOR

    @property
    def reads_toml(self) -> bool:
        """Codex does, and it tells the transport from the keys."""
        return self.key == "mcp_servers"


CLIENTS = {
    "vscode": Client(
        "servers",
        ".vscode/mcp.json",
        lambda: platformdirs.user_config_path("Code", appauthor=False, roaming=True) / "User" / "mcp.json",
        _ASKED_FOR,
    ),
    "visual-studio": Client("servers", ".vs/mcp.json", lambda: Path.home() / ".mcp.json", _ASKED_FOR),
    "copilot-cli": Client(
        "mcpServers", None, lambda: client_folder("copilot") / "mcp-config.json", "${NIGHTCAP_TOKEN}", {"tools": ["*"]}
    ),
    "claude-code": Client(
        "mcpServers",
        ".mcp.json",
        lambda: Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json",
        "${NIGHTCAP_TOKEN}",
        # Otherwise its model sees the tools only after searching for them.
        {"alwaysLoad": True},
    ),
    "codex": Client("mcp_servers", None, lambda: client_folder("codex") / "config.toml", "NIGHTCAP_TOKEN"),
    "gemini": Client(
        "mcpServers", ".gemini/settings.json", lambda: client_folder("gemini") / "settings.json", "${NIGHTCAP_TOKEN}"
    ),
    "cursor": Client(
        "mcpServers", ".cursor/mcp.json", lambda: Path.home() / ".cursor" / "mcp.json", "${env:NIGHTCAP_TOKEN}"
    ),
}


def program() -> list[str]:
    """The argv that runs this Nightcap. An editor does not inherit an activated environment, so that gets a path."""
    own, on_path = shutil.which(NAME, path=sysconfig.get_path("scripts")), shutil.which(NAME)
    if own is None:
        return [sys.executable, "-m", "nightcap.cli"]
    activated = on_path and sys.prefix != sys.base_prefix and Path(on_path).parent.samefile(Path(own).parent)
    return [NAME] if on_path and Path(on_path).samefile(own) and not activated else [own]


def moved_folders() -> dict[str, str]:
    """The variables that a client must pass on, or its Nightcap would open another memory than this shell's."""
    folders = {"NIGHTCAP_HOME": home_folder(), "NIGHTCAP_CACHE": cache_folder()}
    return {name: str(folder) for name, folder in folders.items() if os.environ.get(name)}


def stdio_server(client: Client) -> dict[str, Any]:
    command, *arguments = program()
    folders = moved_folders()
    environment = {"env": folders} if folders else {}
    kind = {} if client.reads_toml else {"type": "stdio"}
    return {**kind, "command": command, "args": [*arguments, "mcp"], **environment, **client.extra}


def http_server(client: Client, url: str, *, locked: bool) -> dict[str, Any]:
    if client.reads_toml:
        return {"url": url} | ({"bearer_token_env_var": client.token} if locked else {})
    headers = {"headers": {"Authorization": f"Bearer {client.token}"}} if locked else {}
    return {"type": "http", "url": url, **headers, **client.extra}
