"""Settings: a flag beats the environment, which beats the home's settings.toml.

Checked by hand rather than with pydantic, whose import would double the time that `add` takes.
"""

import difflib
import os
from collections.abc import Mapping
from dataclasses import Field, dataclass, field, fields
from pathlib import Path
from typing import Any

from .errors import InvalidInput
from .files import read_text, write_text

FILE_NAME = "settings.toml"
PARTS = ("graph", "vote", "wording", "second-opinion")
_TOML_HINTS = {"\\": " Put a Windows path in single quotes.", "\xa0": " It holds a no-break space."}
_YES, _NO = ("1", "true", "yes", "on"), ("0", "false", "no", "off")


def _within(default: float, low: float, high: float) -> Any:
    return field(default=default, metadata={"range": (low, high)})


def _among(default: object, *choices: str) -> Any:
    return field(default=default, metadata={"choices": choices})


@dataclass(frozen=True)
class Settings:
    """docs/settings.md says what each one does."""

    model: str = ""
    threads: int = _within(0, 0, 1024)
    gpu_layers: int = _within(-1, -1, 10_000)
    context_tokens: int = _within(2048, 1024, 1_000_000)
    prompts: str = ""
    max_attempts: int = _within(3, 1, 20)
    require_brief: bool = False
    explain_all: bool = False
    mechanical_threshold: int = _within(2, 1, 1000)
    entry_days: float = _within(8.0, 0, 36_500)
    call_days: float = _within(30.0, 0, 36_500)
    auto_approve: str = _among("off", "off", "confident", "all")
    auto_confidence: float = _within(0.9, 0, 1)
    on_draft: str = ""
    allow_remote_hosts: tuple[str, ...] = ()
    remote_model: str = ""
    model_key_file: str = ""
    remote_requests: int = _within(4, 1, 256)
    remote_seconds: float = _within(120.0, 1, 86_400)
    assistants_review: bool = True
    archivist: bool = True
    archivist_skips: tuple[str, ...] = ()
    accept_shared: bool = False
    user_budget: int = _within(1375, 100, 1_000_000)
    global_budget: int = _within(2200, 100, 1_000_000)
    project_budget: int = _within(2200, 100, 1_000_000)
    prompt_budget: int = _within(1000, 200, 10_000)
    embedder: str = _among("english", "english", "multilingual")
    switch_off: tuple[str, ...] = _among((), *PARTS)


def _from_text(text: str, kind: type) -> object:
    if kind is bool:
        return text.lower() in _YES if text.lower() in _YES + _NO else text
    if kind is tuple:
        return [part.strip() for part in text.split(",") if part.strip()]
    try:
        return kind(text)
    except ValueError:
        return text


def _checked(setting: Field[Any], given: object, origin: str) -> object:
    kind: type = type(setting.default)
    value: Any = _from_text(given, kind) if isinstance(given, str) else given
    allowed = {float: (int, float), tuple: (list, tuple)}.get(kind, (kind,))
    wanted = {bool: "true or false", int: "a whole number", float: "a number", tuple: "a list"}.get(kind, "text")
    good = type(value) in allowed and (kind is not tuple or all(isinstance(item, str) for item in value))
    if "range" in setting.metadata:
        low, high = setting.metadata["range"]
        wanted = f"{wanted} from {low} to {high}"
        good = good and low <= value <= high
    choices = setting.metadata.get("choices")
    if choices:
        wanted = f"{'any' if kind is tuple else 'one'} of {', '.join(choices)}"
        good = good and all(item in choices for item in (value if kind is tuple else [value]))
    if not good:
        raise InvalidInput(f"The setting {setting.name} {origin} must be {wanted}, not {given!r}.")
    return kind(value)


def _from_file(path: Path) -> dict[str, Any]:
    if not path.exists():
        return {}
    import tomllib

    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        hint = "".join(advice for mark, advice in _TOML_HINTS.items() if mark in read_text(path))
        raise InvalidInput(f"{path} is not valid TOML: {error}.{hint}") from error


def load_settings(home: Path, flags: Mapping[str, object], *, as_a_job: bool = False) -> Settings:
    """A scheduled job does not see this process's environment."""
    known = {setting.name: setting for setting in fields(Settings)}
    environment = {name: os.environ.get(f"NIGHTCAP_{name.upper()}") or None for name in known}
    values: dict[str, Any] = {}
    for origin, layer in (
        (f"in {home / FILE_NAME}", _from_file(home / FILE_NAME)),
        ("in the environment", {} if as_a_job else environment),
        ("given", flags),
    ):
        for name, value in layer.items():
            if name not in known:
                close = difflib.get_close_matches(name.lower(), known, n=1)
                hint = f"; did you mean {close[0]}?" if close else "."
                raise InvalidInput(f"The setting {name!r} {origin} does not exist{hint}")
            if value is not None:
                where = f"{origin} (NIGHTCAP_{name.upper()})" if layer is environment else origin
                values[name] = _checked(known[name], value, where)
    return Settings(**values)


def save_setting(home: Path, name: str, value: str | float | bool | list[str]) -> None:
    """Set one key in the file, keeping the user's comments and layout."""
    import tomlkit

    load_settings(home, {name: value})
    path = home / FILE_NAME
    document = tomlkit.parse(read_text(path) if path.exists() else "")
    document[name] = value
    write_text(path, tomlkit.dumps(document))
