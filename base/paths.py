"""Where Nightcap keeps things."""

import os
from pathlib import Path


def _usual(kind: str) -> str:
    import platformdirs

    return str(getattr(platformdirs, f"user_{kind}_dir")("nightcap", appauthor=False))


def home_folder(chosen: str | os.PathLike[str] | None = None) -> Path:
    """The folder of notes, memory and settings."""
    return Path(chosen or os.environ.get("NIGHTCAP_HOME") or _usual("data")).expanduser().absolute()


def cache_folder() -> Path:
    """The folder of models and their calibration. Nothing derived from notes goes here."""
    return Path(os.environ.get("NIGHTCAP_CACHE") or _usual("cache")).expanduser().absolute()


def client_folder(client: str) -> Path:
    """Where `claude`, `copilot`, `codex` or `gemini` keeps a user's own settings."""
    if client == "gemini":
        return Path(os.environ.get("GEMINI_CLI_HOME") or Path.home()) / ".gemini"
    moved = os.environ.get({"claude": "CLAUDE_CONFIG_DIR", "copilot": "COPILOT_HOME", "codex": "CODEX_HOME"}[client])
    return Path(moved) if moved else Path.home() / f".{client}"
