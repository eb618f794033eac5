import json
import os
import shutil
import sys
from types import SimpleNamespace

import pytest

RECORDER = """#!{python} -S
import json, os, sys
with open({log!r}, "w") as log:
    json.dump({{"arguments": sys.argv[1:], "home": os.environ.get("NIGHTCAP_HOME"), "nice": os.nice(0)}}, log)
print("a note")
"""
PRELUDE = (
    'state=${0%/*}; echo "${0##*/} $*" >>"$state/calls"\n[ ! -e "$state/broken" ] || { echo "No bus." >&2; exit 1; }\n'
)
STAND_INS = {
    "systemctl": """case $2 in
        enable) : >"$state/job" ;; disable) rm -f "$state/job" ;;
        is-*) [ -e "$state/job" ] || { echo disabled; exit 1; } ;; esac""",
    "launchctl": """case $1 in
        bootstrap) cp "$3" "$state/job" ;; bootout) rm "$state/job" ;; print) [ -e "$state/job" ] ;; esac""",
    "schtasks": """case $1 in
        /Create) cp "$5" "$state/job" ;; /Delete) rm "$state/job" ;; /Query) cat "$state/job" ;; esac""",
    "crontab": """case $1 in
        -) cat >"$state/table" ;;
        -l) cat "$state/table" 2>/dev/null || { echo "no crontab for me" >&2; exit 1; } ;; esac""",
}


@pytest.fixture
def program():
    """The path of an outside program."""

    def found(name):
        return shutil.which(name) or (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")

    return found


@pytest.fixture(autouse=True)
def schedulers(tmp_path, monkeypatch):
    """Stand-ins come first on PATH and HOME is a scratch folder, so that no test reaches a real scheduler."""
    if os.name == "nt":
        pytest.skip("the stand-ins are shell scripts")
    folder = tmp_path / "programs"
    folder.mkdir()
    for name, body in STAND_INS.items():
        (folder / name).write_text(f"#!/bin/sh\n{PRELUDE}{body}\n")
        (folder / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{folder}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    for name in ("XDG_CONFIG_HOME", "CLAUDE_CONFIG_DIR", "COPILOT_HOME", "CODEX_HOME", "GEMINI_CLI_HOME"):
        monkeypatch.delenv(name, raising=False)
    return folder


@pytest.fixture
def awkward(tmp_path, monkeypatch):
    """A home and a Python in a folder whose name means something to every scheduler. The Python only takes notes."""
    folder = tmp_path / "a b%h 'c' \"d\" $HOME $(Arg0) \\\\e\\%USER% & <é>;#"
    (folder / "home").mkdir(parents=True)
    python, log = folder / "python", tmp_path / "ran.json"
    python.write_text(RECORDER.format(python=sys.executable, log=str(log)))
    python.chmod(0o755)
    monkeypatch.setenv("NIGHTCAP_HOME", str(folder / "home"))
    real = sys.executable
    monkeypatch.setattr(sys, "executable", str(python))
    return SimpleNamespace(home=folder / "home", python=python, real=real, ran=lambda: json.loads(log.read_text()))
