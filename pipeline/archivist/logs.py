"""Reading the clients' logs, and OpenAI-style messages. Each record is told by its own shape."""

import json
import re
import shlex
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import datetime
from typing import Any

from ...base.errors import InvalidInput
from ...base.times import parse_time
from . import plain
from .conversation import Conversation, Role, Turn

Record = dict[str, Any]

_ROLES: dict[str, Role] = {
    "user": "user",
    "human": "user",
    "assistant": "assistant",
    "model": "assistant",
    "ai": "assistant",
    "tool": "output",
    "function": "output",
}
_NOT_TYPED = ("isMeta", "isSidechain", "isCompactSummary", "isVisibleInTranscriptOnly", "isApiErrorMessage")
_NOTICES = ("system", "queue-operation", "info", "warning", "error")
_GEMINI_FILES = "--- Content from referenced files ---"
_EXIT_CODE = re.compile(r"(?i)\bexit(?:ed)?[ _](?:with )?(?:exit )?(?:code|status)\W{0,3}[1-9]")
_JSON_START = re.compile(r'\s*+(?:(?:\[\s*)?\{\s*(?:["\'}]|$)|\[\s*\]\s*$)')
_JSON_RECORD = re.compile(r'^\{.*"(?:role|type)": ?"', re.MULTILINE)
# Left around JSON that was copied from a chat or an editor.
_WRAPPING = re.compile(r"\A(?:\s*(?:```\w*|//.*|#.*)\r?\n)+|\n```\s*\Z")


def _record(value: Any) -> Record:
    return value if isinstance(value, dict) else {}


def _records(value: Any) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _all_text(value: Any) -> str:
    if isinstance(value, dict | list):
        return "\n".join(filter(None, map(_all_text, value.values() if isinstance(value, dict) else value)))
    return value if isinstance(value, str) else ""


def _call(name: Any, arguments: Any, call_id: Any) -> Turn:
    with suppress(ValueError, TypeError):
        arguments = json.loads(arguments)
    command = _record(arguments).get("command") or _record(arguments).get("cmd")
    if isinstance(command, list):
        command = command[2] if len(command) == 3 and command[1] in ("-c", "-lc") else shlex.join(map(str, command))
    runs = isinstance(command, str) and re.search(r"(?i)bash|shell|terminal|exec|run|command", str(name))
    return Turn("call", str(command) if runs else "", tool=str(name), call_id=str(call_id))


def _output(content: Any, call_id: Any, failed: Any = False) -> Turn:
    text = _all_text(content)
    return Turn("output", text, call_id=str(call_id), failed=bool(failed or _EXIT_CODE.search(text)))


def _message(message: Record, role: Role) -> Iterator[Turn]:
    """OpenAI's and Anthropic's messages differ only in where they put calls and their results."""
    content = message.get("content")
    if role == "output":
        yield _output(content, message.get("tool_call_id"))
        return
    for part in content if isinstance(content, list) else [content]:
        block = _record(part)
        kind = block.get("type")
        if isinstance(part, str):
            yield Turn(role, part)
        elif kind in ("text", "input_text", "output_text"):
            yield Turn(role, _all_text(block.get("text")))
        elif kind in ("tool_use", "server_tool_use"):
            yield _call(block.get("name"), block.get("input"), block.get("id"))
        elif str(kind).endswith("tool_result"):
            yield _output(block.get("content"), block.get("tool_use_id"), block.get("is_error"))
    for call in _records(message.get("tool_calls")):
        function = _record(call.get("function"))
        yield _call(function.get("name"), function.get("arguments"), call.get("id"))


def _role(message: Record) -> Role:
    return _ROLES.get(str(message.get("role")).strip().lower(), "context")


def _is_injected(record: Record) -> bool:
    return any(map(record.get, _NOT_TYPED)) or _record(record.get("origin")).get("kind", "human") != "human"


def _claude(record: Record) -> Iterator[Turn]:
    attachment = _record(record.get("attachment"))
    if attachment:
        # What the user types while the assistant works is logged as an attachment.
        typed = attachment.get("type") == "queued_command" and attachment.get("commandMode", "prompt") == "prompt"
        if typed and not _is_injected(record) and not _is_injected(attachment):
            yield from _message({"content": attachment.get("prompt")}, "user")
        else:
            yield Turn("context", _all_text(attachment))
    elif _is_injected(record):
        yield Turn("context", _all_text(record["message"].get("content")))
    else:
        yield from _message(record["message"], _role({"role": record.get("type")} | record["message"]))


def _copilot(record: Record) -> Iterator[Turn]:
    kind, data = record["type"], record["data"]
    by_subagent = record.get("agentId") or data.get("parentToolCallId")
    if kind == "tool.execution_start":
        yield _call(data.get("toolName"), data.get("arguments"), data.get("toolCallId"))
    elif kind == "tool.execution_complete":
        yield _output([data.get("result"), data.get("error")], data.get("toolCallId"), data.get("success") is False)
    elif kind == "user.message" and not by_subagent and data.get("source") in (None, "", "user"):
        yield Turn("user", _all_text(data.get("content")))
    elif kind == "assistant.message" and not by_subagent:
        yield Turn("assistant", _all_text(data.get("content")))
    elif kind.endswith(".message") or kind == "skill.invoked":
        yield Turn("context", _all_text(data.get("content")))


def _codex(item: Record) -> Iterator[Turn]:
    """It sends AGENTS.md, skills and the like in the user's role, and marks which parts were typed."""
    kinds = _record(item.get("internal_chat_message_metadata_passthrough")).get("content_item_kinds")
    if item.get("role") == "user" and isinstance(kinds, list):
        for part, kind in zip(_records(item.get("content")), kinds, strict=False):
            yield from _message({"content": [part]}, "user" if str(kind).startswith("user.") else "context")
    else:
        yield from _turns(item)


def _gemini_text(content: Any) -> str:
    parts = content if isinstance(content, list) else [content]
    said = (part.get("text") if isinstance(part, dict) and not part.get("thought") else part for part in parts)
    return "\n".join(text for text in said if isinstance(text, str))


def _gemini(record: Record) -> Iterator[Turn]:
    text = _gemini_text(record["content"])
    if record["type"] == "gemini":
        yield Turn("assistant", text)
    else:
        # `content` has the files that were named with @, and a command's whole prompt.
        typed = (_gemini_text(record.get("displayContent")) or text).partition(_GEMINI_FILES)[0]
        yield from [Turn("context", text)] if typed != text else []
        yield from [Turn("user", typed)] if typed else []
    for call in _records(record.get("toolCalls")):
        yield _call(call.get("name"), call.get("args"), call.get("id"))
        yield _output(call.get("result"), call.get("id"), call.get("status") == "error")


def _is_gemini(record: Record) -> bool:
    return record.get("type") in ("user", "gemini") and "content" in record and "message" not in record


def _as_they_stand(records: Iterable[Record]) -> list[Record]:
    """Gemini CLI logs a message again each time that it changes, and logs a rewind instead of cutting the file."""
    latest: dict[object, Record] = {}
    for number, record in enumerate(records):
        rewound = record.get("$rewindTo")
        while isinstance(rewound, str) and rewound in latest:
            latest.popitem()
        for message in _records(_record(record.get("$set")).get("messages")) or [record]:
            is_named = _is_gemini(message) and isinstance(message.get("id"), str)
            latest[message["id"] if is_named else number] = message
    return list(latest.values())


def _is_delegated(record: Record) -> bool:
    """In a subagent's log, the user's part is played by another model."""
    source = _record(record.get("payload")).get("source") if record.get("type") == "session_meta" else None
    return record.get("kind") == "subagent" or "subagent" in _record(source)


def _folder(record: Record) -> str | None:
    holders = (record, _record(record.get("data")).get("context"), record.get("payload"))
    named = (_record(holder).get("cwd") for holder in holders)
    return next((folder for folder in named if isinstance(folder, str)), None)


def _time(record: Record) -> datetime | None:
    given = record.get("timestamp") or record.get("created_at") or record.get("ts")
    with suppress(InvalidInput, ValueError, OverflowError, OSError):
        moment = parse_time(given) if isinstance(given, str | int | float) else None
        if moment and 1970 < moment.year < 3000:
            return moment.astimezone()  # Logs are in UTC, but "yesterday" was said in local time.
    return None


def _turns(record: Record) -> Iterator[Turn]:
    kind = str(record.get("type"))
    if isinstance(record.get("messages"), list):
        for message in _records(record["messages"]):
            yield from (replace(turn, at=_time(message)) for turn in _turns(message))
    elif "role" in record and ("content" in record or "tool_calls" in record):
        yield from _message(record, _role(record))
    elif kind == "response_item":
        yield from _codex(_record(record.get("payload")))
    elif _is_gemini(record):
        yield from _gemini(record)
    # Claude Code's other records with a `message` are copies of whole prompts, with nothing to tell whose words.
    elif (kind in ("user", "assistant") and isinstance(record.get("message"), dict)) or kind == "attachment":
        yield from _claude({"message": {}} | record)
    elif "." in kind and isinstance(record.get("data"), dict):
        yield from _copilot(record)
    elif kind.endswith("_call"):
        yield _call(record.get("name") or kind, record.get("arguments"), record.get("call_id"))
    elif kind.endswith("_call_output"):
        yield _output(record.get("output"), record.get("call_id"))


def _parsed(text: str, name: str, damaged: list[int]) -> Iterator[Any]:
    """One JSON value, or one a line. A log that is still being written may end in half a line."""
    try:
        whole = json.loads(text)
    except (ValueError, RecursionError) as error:
        if not _JSON_RECORD.search(text) and '{"messages"' not in text[:20]:
            raise InvalidInput(f"{name} is not valid JSON: {error}.") from error
    else:
        yield from whole if isinstance(whole, list) else [whole]
        return
    for number, line in enumerate(re.split(r"\r\n|\r|\n", text), start=1):
        try:
            if line.strip():
                yield json.loads(line.lstrip("\ufeff"))
        except (ValueError, RecursionError):
            damaged.append(number)


def read(text: str, name: str) -> Conversation:
    """`name` is what an error calls the log."""
    bare = _WRAPPING.sub(lambda match: "\n" * match[0].count("\n"), text)
    # JSON that is damaged must not pass for plain text, or its tool output would be read as the user's words.
    if not (_JSON_START.match(bare) or _JSON_RECORD.search(bare[:100_000])) or plain.names_speakers(text):
        if "\0" in text:
            raise InvalidInput(f"{name} is not a conversation: it is not text.")
        return plain.read(text)
    found, is_log = Conversation(), text.strip() == "[]"
    records = _as_they_stand(map(_record, _parsed(bare, name, found.damaged_lines)))
    for record in records:
        found.folder = found.folder or _folder(record)
        is_log = is_log or bool(record.keys() & {"sessionId", "parentId", "leafUuid"}) or record.get("messages") == []
        is_log = is_log or record.get("type") == "session_meta"
        try:
            found.turns += [replace(turn, at=turn.at or _time(record)) for turn in _turns(record)]
        except RecursionError as error:
            raise InvalidInput(f"{name} is nested too deeply to be a conversation.") from error
    if any(map(_is_delegated, records)):
        return Conversation(folder=found.folder)
    # A session that was opened and left has no turns. One with words in an unknown shape must not pass for that.
    has_words = any(r.keys() & {"content", "parts", "text"} and r.get("type") not in _NOTICES for r in records)
    if not found.turns and (has_words or not is_log):
        raise InvalidInput(
            f"{name} holds no conversation: give a log of Claude Code, Copilot CLI, Codex or Gemini CLI, "
            "OpenAI-style messages or plain text."
        )
    return found
