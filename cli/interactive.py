"""The walk through the queue that `review` offers."""

import sys
from collections import deque
from contextlib import suppress

import typer

from ..api import InvalidInput, Nightcap, NotFound, Refused
from ..api.cases import Case
from . import views
from .output import count, progress_bars, say, tell
from .sleeping import print_redraft


def _key(keys: dict[str, str]) -> str:
    """One key on a terminal, one line from a pipe. The end of input quits."""
    say(*(part for key, meaning in keys.items() for part in ((f"[{key}]", "bold"), f" {meaning}  ")))
    while True:
        try:
            pressed = typer.getchar() if sys.stdin.isatty() else (sys.stdin.readline() or "q").strip()
        except EOFError:
            return "q"
        if pressed.lower() in keys:
            return pressed.lower()
        if sys.stdin.isatty() and pressed.strip():
            # It may be the start of a word, whose other letters must not be taken for verdicts.
            _line("That key does nothing here. Press Enter to go on")


def _line(question: str) -> str:
    print(f"{question}: ", end="", flush=True)
    return sys.stdin.readline().strip()


def _amended(question: str, text: str) -> str:
    """Where the terminal has GNU readline, the line starts as `text`, so a small fix is a few keys."""
    if sys.platform != "win32" and sys.stdin.isatty():
        with suppress(ImportError):
            import readline

            readline.set_startup_hook(lambda: readline.insert_text(text))
            try:
                return input(f"{question}: ").strip()
            except EOFError:
                return ""
            finally:
                readline.set_startup_hook()
    return _line(question)


def _keys(case: Case, can_undo: bool) -> dict[str, str]:
    operation = case.operation
    offered = {
        "a": "approve",
        "k": operation.restated and "approve, keeping the core's words",
        "f": case.objection and "force the rewording",
        "e": "edit and approve",
        "d": "deny for good" if operation.terminal else "deny",
        "r": "reject",
        "s": "skip",
        "u": can_undo and "undo the last approval or rejection",
        "q": "quit",
    }
    return {key: str(meaning) for key, meaning in offered.items() if meaning}


def _edit(home: Nightcap, case: Case) -> None:
    operation = case.operation
    label, drafted = "Words", operation.content
    if operation.kind == "attach":
        label, drafted = "The core's words", operation.restated or case.targets[0].content
    words = _amended(f"{label} (Enter keeps them)", drafted)
    content = words if words not in ("", drafted) else None
    kind = _line(f"Kind: new_core, attach, supersede or verbatim (Enter keeps {operation.kind})") or None
    target = _line("Target id (Enter keeps it)") or None
    without = _line("Ids of sources to drop (Enter keeps all)").split() if len(case.sources) > 1 else []
    if not (content or kind or target or without):
        raise InvalidInput("Nothing was changed, so nothing was approved.")
    home.edit(operation.id, content, kind=kind, target_id=target, without=without)  # type: ignore[arg-type]


def _act(home: Nightcap, key: str, case: Case, undoable: list[str]) -> None:
    operation_id = case.operation.id
    if key == "u":
        say(f"Undone, and back in the queue: {home.undo(undoable[-1], requeue=True).content}")
    elif key == "d":
        home.deny(operation_id, _line("Critique"))
    elif key == "r":
        home.reject(operation_id)
    elif key == "e":
        _edit(home, case)
    elif key in "akf":
        home.approve(operation_id, restate={"k": False, "f": True}.get(key))


def _judge(home: Nightcap, case: Case, undoable: list[str]) -> str:
    """Ask until a key takes effect, and give that key."""
    while True:
        key = _key(_keys(case, bool(undoable)))
        try:
            _act(home, key, case, undoable)
        except (InvalidInput, NotFound, Refused) as error:
            tell(str(error))
        else:
            return key


def _walk(home: Nightcap, queue: deque[str], undoable: list[str]) -> bool:
    """Gives whether it reached the end."""
    total = len(queue)
    while queue:
        (case,) = home.show(queue.popleft())
        if case.operation.status != "pending":  # An earlier verdict may have made it stale.
            continue
        say((f"\n{max(1, total - len(queue))} of {total}", "dim"))
        views.case(case)
        key = _judge(home, case, undoable)
        if key == "q":
            return False
        if key == "u":
            queue.extendleft([case.operation.id, undoable.pop()])
        elif key in "akfer":
            undoable.append(case.operation.id)
    return True


def walk_queue(home: Nightcap) -> None:
    seen: set[str] = set()
    undoable: list[str] = []
    while True:
        queue = deque(case.operation.id for case in home.show() if case.operation.id not in seen)
        seen.update(queue)
        if not _walk(home, queue, undoable):
            return
        waiting = home.status().awaiting_redraft
        if waiting:
            say(f"\n{count(waiting, 'operation')} to redraft.")
        if not waiting or _key({"y": "redraft now", "q": "leave it to the next sleep"}) == "q":
            left = home.status().pending
            return say(f"{count(left, 'operation')} still pending." if left else "Nothing waits for review.")
        with progress_bars() as progress:
            done = home.redraft(progress=progress)
        print_redraft(done)
