"""The Markdown in which other tools keep memory. Each note leaves with its subject, its reasons and its date."""

import logging
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ...base.text.terms import content_terms
from . import front_matter, markdown
from .markdown import Passage
from .row import DETAILS, FILE_DATE, FIRST_READ_AS, Record

Fields = dict[object, object]

_CLAUDE_TYPES = ("user", "feedback", "project", "reference")
_CLINE_FOLDERS = ("memory-bank", "memory_bank", "cline_docs")
_CLINE_FILES = ("projectbrief", "productcontext", "activecontext", "systempatterns", "techcontext", "progress")
_DATES = ("modified", "updated", "updated_at", "date", "created", "created_at")

_INDEX_LINE = re.compile(r"[*_]{0,2}\[[^\]]*+\]\((?![a-z]++:)[^)]*\.md\)")
_REASON_AS_HEADING = re.compile(r"(?im)^#{1,6} +(why|how to apply):?[ \t]*$")
_OBSERVATION = re.compile(r"\[([^\[\]()\n]{2,60})\] ++")
_OBSERVATION_ITEM = re.compile(rf"(?m)^[-*] {_OBSERVATION.pattern}")
_RELATION = re.compile(r"""(?:([\w-]++|"[^"]++"|'[^']++') ++)?\[\[([^\[\]]++)\]\]( \(.*\))?""")
_WIKI_LINK = re.compile(r"(`[^`]*+`)|\[\[(\w[^\[\]|]*+)(?:\|[^\[\]]*+)?\]\]")
_TAG = re.compile(r"(?:#[^\W\d][\w/-]*+)++")
_STRUCTURAL = ("observations", "relations")
_BOX = re.compile(r"\[([ xX])\] ")


@dataclass(frozen=True)
class _File:
    name: str
    fields: dict[str, str]
    passages: list[Passage]


def _spaced(name: str) -> str:
    return re.sub(r"[_-]+", " ", name).strip()


def _unboxed(text: str) -> str:
    """A task list's box, in words."""
    box = _BOX.match(text)
    return f"{'Not done' if box[1] == ' ' else 'Done'}: {text[box.end() :]}" if box else text


def _note(passage: Passage, content: str, topic: str | None) -> Fields:
    return {"content": content, "topic": topic, FIRST_READ_AS: passage.first_read_as}


def _claude(file: _File) -> Iterator[tuple[int, Fields]]:
    """A file a memory, and an index in MEMORY.md that may hold notes of its own."""
    subject, summary = _spaced(file.fields.get("name", "")), file.fields.get("description")
    passages = [passage for passage in file.passages if subject or not _INDEX_LINE.match(passage.content)]
    if summary and not passages:
        passages = [Passage(1, summary, (), summary)]
    elif summary and markdown.REASON.match(passages[0].content):
        passages[0] = replace(passages[0], content=f"{summary}\n{passages[0].content}")
    for passage in passages:
        headings = passage.headings if subject else passage.headings[1:] or passage.headings
        note = _note(passage, markdown.under(headings, _unboxed(passage.content)), subject or " > ".join(headings))
        note[DETAILS] = {"about": summary} if summary else {}
        # What is known of a person does not belong in a project's files.
        note["scope"] = "user" if file.fields.get("type") == "user" else None
        yield passage.line, note


def _untagged(text: str) -> tuple[str, list[str]]:
    """Tags stand at the end, or before a last parenthesis. One that a sentence needs, "post in #ops", stays."""
    before, opening, context = text.rpartition(" (") if text.endswith(")") else (text, "", "")
    words, tags = (before or text).split(" "), []
    while len(words) > 1 and _TAG.fullmatch(words[-1]) and (content_terms(words[-2]) or not words[-2].isalpha()):
        tags.append(words.pop().lstrip("#"))
    return " ".join(words) + (opening + context if before else ""), tags[::-1]


def _unlinked(text: str) -> str:
    return _WIKI_LINK.sub(lambda link: link[1] or link[2], text)


def _basic(file: _File) -> Iterator[tuple[int, Fields]]:
    title, status = file.fields.get("title") or _spaced(file.name), file.fields.get("status")
    subject = f"{title} (status: {status})" if status else title
    notes: list[tuple[int, Fields]] = []
    for passage in file.passages:
        headings = [each for each in passage.headings if each.casefold() not in (title.casefold(), *_STRUCTURAL)]
        lead = [*filter(None, [subject]), *headings]
        relation, observation = _RELATION.fullmatch(passage.content), _OBSERVATION.match(passage.content)
        text, tags = _untagged(passage.content[observation.end() if observation else 0 :])
        if relation and not relation[1]:
            continue
        if relation:
            verb = _spaced(relation[1].strip("\"'"))
            content = f"{subject} {verb} {relation[2]}{relation[3] or ''}."
        elif observation and notes and markdown.REASON.fullmatch(f"{observation[1]}:"):
            notes[-1][1]["content"] = f"{notes[-1][1]['content']}\nWhy: {_unlinked(text)}"
            continue
        else:
            # The category stays as a word: "[rejected] Use Redis" means the opposite without it.
            lead += [observation[1]] if observation else []
            content = markdown.under(lead, _unboxed(_unlinked(text)))
        notes.append(
            (passage.line, _note(passage, content, title) | {DETAILS: {"tags": ", ".join(tags)} if tags else {}})
        )
    return iter(notes)


def _cline(file: _File) -> Iterator[tuple[int, Fields]]:
    """Only the headings say whether a feature works or is still to be built."""
    has_title = len({passage.headings[:1] for passage in file.passages}) == 1
    for passage in file.passages:
        headings = passage.headings
        # A title such as "Progress: shop" only repeats the file's name.
        if has_title and len(headings) > 1 and headings[0].casefold().startswith(file.name[:4].casefold()):
            headings = headings[1:]
        yield passage.line, _note(passage, markdown.under(headings, _unboxed(passage.content)), " > ".join(headings))


def _serena(file: _File) -> Iterator[tuple[int, Fields]]:
    """The file's name is the memory's."""
    subject = _spaced(file.name)
    for passage in file.passages:
        headings = passage.headings or tuple(filter(None, [subject]))
        yield passage.line, _note(passage, markdown.under(headings, _unboxed(passage.content)), subject)


_DIALECTS = {"claude-memory": _claude, "basic-memory": _basic, "cline": _cline, "serena": _serena}


def dialect_of(text: str, file: Path | None) -> str:
    """By the front matter, else by where the file lies."""
    front, body = front_matter.split(text)
    fields = front_matter.fields(front)
    folders = [part.casefold() for part in file.absolute().parent.parts] if file else []
    if "name" in fields and fields.get("type") in _CLAUDE_TYPES and "permalink" not in fields:
        return "claude-memory"
    # A web page's permalink starts with a slash.
    if not fields.get("permalink", "/").startswith("/") or (front and _OBSERVATION_ITEM.search(body)):
        return "basic-memory"
    if file and (file.name == "MEMORY.md" or ("description" in fields and file.with_name("MEMORY.md").exists())):
        return "claude-memory"
    if ".serena" in folders or folders[-2:] == ["serena", "memories"]:
        return "serena"
    if file and (file.stem.casefold() in _CLINE_FILES or any(name in folders for name in _CLINE_FOLDERS)):
        return "cline"
    return "markdown"


def read(text: str, file: Path | None, dialect: str) -> Iterator[Record]:
    front, body = front_matter.split(text)
    if dialect == "claude-memory":
        body = _REASON_AS_HEADING.sub(r"**\1:**", body)
    includes, passages = markdown.cut(body)
    yield from includes
    fields = front_matter.fields(front)
    stated = next((fields[name] for name in _DATES if fields.get(name, "null") not in ("", "null", "~")), None)
    shared: Fields = {FILE_DATE: stated or (file and file.stat().st_mtime), "paths": front_matter.paths(front)}
    notes = list(_DIALECTS[dialect](_File(file.stem if file else "", fields, passages)))
    if dialect == "claude-memory" and len(notes) < len(passages):
        logging.getLogger("nightcap").warning(
            "Lines that only point to other files were left out of %s.", file or "stdin"
        )
    for line, note in notes:
        yield line, note | shared
