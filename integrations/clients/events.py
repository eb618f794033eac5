"""What a client sends to a hook, and what it takes as an answer."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import InvalidInput
from ...base.paths import client_folder

INSTRUCTIONS = (
    "Nightcap is the user's private memory across sessions. Call recall before a task, remember when you learn "
    "something that a later session will need, and submit_brief as the work ends. Notes become long-term facts only "
    "after a nightly sleep has drafted them and a reviewer has approved; list_drafts shows what waits."
)


@dataclass(frozen=True)
class Event:
    name: str | None
    folder: Path
    transcript: Path | None
    prompt: str | None
    """None as a session starts."""
    is_resumed: bool


def read(text: str) -> Event:
    try:
        fields = json.loads(text.lstrip("\ufeff"))
    except (ValueError, RecursionError) as error:
        raise InvalidInput("The hook's input is not JSON.") from error
    if not isinstance(fields, dict):
        raise InvalidInput("The hook's input is no event, and names no transcript.")
    texts = {name: value for name, value in fields.items() if isinstance(value, str)}
    folder = Path(texts.get("cwd", "."))
    path = texts.get("transcript_path") or texts.get("transcriptPath")
    if not path and texts.keys() & {"prompt", "source"} and "sessionId" in texts:
        # Copilot CLI names its log only as a turn ends.
        path = str(client_folder("copilot") / "session-state" / texts["sessionId"] / "events.jsonl")
    # Unlike Path's, this expanduser lets an unknown ~name be.
    transcript = (folder / os.path.expanduser(path)).absolute() if path and path.isprintable() else None  # noqa: PTH111
    is_resumed = texts.get("source") == "resume"
    return Event(texts.get("hook_event_name"), folder, transcript, texts.get("prompt"), is_resumed)


def answer(client: str, event: Event, memory: str) -> str:
    """The JSON that puts `memory` in the model's prompt, or nothing."""
    if event.prompt is None:
        # Copilot CLI keeps a server's instructions from its model.
        guidance = f"{INSTRUCTIONS}\n" if client == "copilot-cli" else ""
        # The archivist learns nothing from between these marks.
        marked = f"<!-- nightcap:begin start -->\n{guidance}{memory}<!-- nightcap:end start -->\n"
        memory = marked if guidance or memory else ""
    if not memory:
        return ""
    if client == "copilot-cli":
        return json.dumps({"additionalContext": memory})
    return json.dumps({"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": memory}})
