"""What is offered here is promised to every later release: add to the pinned lists, and never take from them."""

import ast
import inspect
import re
import runpy
from dataclasses import fields, is_dataclass
from pathlib import Path
from typing import get_args, get_type_hints

import pytest

from nightcap import api

HERE = Path(__file__).parent


def test_all_is_pinned():
    assert api.__all__ == [
        *("Brief", "Busy", "Conflict", "Core", "Draft", "Entry", "Hit", "Intent", "InvalidInput", "ModelError"),
        *("Nightcap", "NightcapError", "NotFound", "Operation", "PromptError", "RedraftReport", "Refused"),
        *("SleepReport", "StorageError", "Unsafe", "list_models", "pull_model"),
    ]


def methods():
    return {name: each for name, each in inspect.getmembers(api.Nightcap, inspect.isfunction) if name[0] != "_"}


def annotations(owner):
    """With the names that its module imports only for type checkers."""
    module = inspect.getmodule(owner)
    names = dict(vars(module))
    for node in ast.parse(inspect.getsource(module)).body:
        if isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
            exec(ast.unparse(node.body), names)
    return get_type_hints(owner, names)


def returned_types():
    """Every record that a public function gives, or that such a record holds."""
    functions = [*methods().values(), api.list_models, api.pull_model]
    waiting = [annotations(function)["return"] for function in functions]
    found = set()
    while waiting:
        kind = waiting.pop()
        waiting += get_args(kind)
        if is_dataclass(kind) and kind not in found:
            found.add(kind)
            waiting += annotations(kind).values()
    return found


def surface():
    """Each method's parameters and each record's fields, by name."""
    offered = {name: list(inspect.signature(method).parameters)[1:] for name, method in methods().items()}
    for kind in sorted(returned_types(), key=lambda kind: kind.__name__):
        assert kind.__name__ not in offered, "two records have this name"
        offered[kind.__name__] = [field.name for field in fields(kind)]
    return offered


@pytest.mark.parametrize("file", ["surface.txt", "returned.txt"])
def test_what_is_pinned_is_still_offered_in_the_same_order(file):
    offered = surface()
    for line in (HERE / file).read_text().splitlines():
        name, _, pinned = line.partition(":")
        assert [each for each in offered[name] if each in pinned.split()] == pinned.split(), name


def test_every_method_and_every_returned_type_is_pinned():
    pinned = {line.partition(":")[0] for file in HERE.glob("*.txt") for line in file.read_text().splitlines()}
    assert surface().keys() - pinned == set()


def test_every_method_is_in_the_manual():
    manual = (HERE.parents[1] / "docs" / "python.md").read_text(encoding="utf-8")
    assert [name for name in [*methods(), *api.__all__] if not re.search(f"`{name}[`(]", manual)] == []


def test_the_command_reference_is_current():
    script = runpy.run_path(str(HERE.parents[1] / "scripts" / "command_reference.py"))
    assert script["PAGE"].read_text(encoding="utf-8") == script["reference"](), "run scripts/command_reference.py"
    assert script["SUMMARIES"].read_text(encoding="utf-8") == script["summaries"](), "run scripts/command_reference.py"
