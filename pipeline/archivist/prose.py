"""A speaker's own words: a message without what was injected, pasted or quoted into it."""

import re

from ...base.text import sentences

_WRAPS_OWN_WORDS = re.compile(r"</?(?:user_query|user_message|userRequest|p|b|i|em|strong|code)>")
_TAG = re.compile(r"<([A-Za-z][\w-]{0,40})(?:\s[^<>\n]{0,400})?>")
_INJECTED = re.compile(
    r"(?i)system.reminder|(?:hook|session|environment)_context|tool.(?:result|output)|local-command|bash-std"
)
_MAY_BE_INJECTED = re.compile(r"(?i)think|memor|nightcap")
_BEFORE_A_TYPE = re.compile(r"(?:\w|::|include )\Z")
_MARKED_BLOCK = re.compile(
    r"<!--[^>]{0,40}nightcap[^>]{0,200}-->.*?(?:<!--[^>]{0,40}nightcap[^>]{0,200}-->|\Z)", re.I | re.S
)
_FENCED = re.compile(r"(```|~~~).*?(?:\1|\Z)", re.DOTALL)
_CLIENT_NOTICE = re.compile(
    r"This session is being continued from|\[Request interrupted|Caveat: The messages below|# AGENTS\.md instructions"
    r"|Base directory for this skill|Stop hook feedback|Contents of \S+\.md"
)
_SOURCE = (
    r"(?:output|logs?|trace(?:back)?|errors?|page|docs?|documentation|readme|article|e-?mail|post|ticket|thread"
    r"|results?|memory|memories|context|site|blog)"
)
_INTRODUCES_PASTE = re.compile(
    rf"(?i)(?:\b(?:here(?:'s|’s| is| are)|this is|from|pasted?|pasting|copied|recalled|relevant|fetched|got|see)\b"
    rf"[^:.\n]{{0,40}}\b{_SOURCE}\b[^:.\n]{{0,30}}|\b(?:{_SOURCE}|it) (?:says?|said|reads?|prints?|printed|shows?)"
    rf"|^(?:{_SOURCE}|recalled)):(?:\s|$)"
)
_MEMORY_HEADING = re.compile(r"(?i)#{1,6} .*(?:\bmemor(?:y|ies)\b|nightcap|USER\.md)|## Due now|More is stored than")
_NOT_PROSE = re.compile(
    r"\s*(?:[>|#$+{}\[<]|@@|/\w+(?: |$)|\d{4}-\d\d-\d\d[T ]\d\d:|[\w.]*(?:Error|Exception|Warning)\b:|at \S+ ?\("
    r"|File \"|Traceback|(?:ERROR|WARN|WARNING|INFO|DEBUG|FAIL|FAILED|FATAL|E)\b[: ]|(?:error|warning|fatal):"
    r"|npm (?:ERR|WARN)|\w+\(.*\)$)|(?: {4}|\t)(?!\s*[-*•] )"
)
LIST_MARK = re.compile(r"\s*(?:[-*•]|\d{1,2}[.)])\s+")


def _is_injected(tag: re.Match[str]) -> bool:
    """For a tag that is never closed, as `Box<MemoryPool>` and "wrap it in <MemoryRouter>" are not."""
    name, before = tag[1], tag.string[max(0, tag.start() - 20) : tag.start()]
    in_a_sentence = bool(before.rpartition("\n")[2].strip())
    is_a_type = "-" not in name and (_BEFORE_A_TYPE.search(before) or (in_a_sentence and name[0].isupper()))
    return bool(_INJECTED.match(name) or (_MAY_BE_INJECTED.match(name) and not is_a_type))


def _without_tagged(text: str) -> str:
    kept, position = [], 0
    unclosed: set[str] = set()
    while True:
        match = _TAG.search(text, position)
        if match is None:
            break
        end = -1 if match[1] in unclosed else text.find(f"</{match[1]}>", match.end())
        in_code = text[match.start() - 1 : match.start()] == "`"
        if end >= 0 and not in_code:
            kept.append(text[position : match.start()] + "\n")
            position = end + len(match[1]) + 3
        elif _is_injected(match) and not in_code:
            return "".join(kept) + text[position : match.start()]
        else:
            unclosed |= {match[1]} if end < 0 else set()
            kept.append(text[position : match.end()])
            position = match.end()
    return "".join(kept) + text[position:]


def _without_pasted(text: str) -> str:
    """What follows "here is the log:" is left out to the end of its paragraph, or of its list."""
    kept: list[str] = []
    skipping = begun = gap = False
    for line in text.split("\n"):
        if skipping and not (begun and gap and line.strip() and not LIST_MARK.match(line)):
            begun, gap = begun or bool(line.strip()), not line.strip()
            continue
        match = _MEMORY_HEADING.match(line) or _INTRODUCES_PASTE.search(line)
        if match:
            kept += [*sentences.sentences(line[: match.start() + 1])[:-1], ""]
            skipping, begun, gap = True, match.re is _INTRODUCES_PASTE and bool(line[match.end() :].strip()), False
        else:
            kept.append(line)
            skipping = False
    return "\n".join(kept)


def own_words(text: str) -> str:
    """Code blocks stay, since a procedure's commands may be in them."""
    text = _without_tagged(_MARKED_BLOCK.sub("\n", _WRAPS_OWN_WORDS.sub("", text.replace("\r\n", "\n")))).strip()
    return "" if _CLIENT_NOTICE.match(text) else _without_pasted(text).strip()


def passages(text: str) -> list[str]:
    """The lines of prose, each whole again if it was wrapped."""
    found = [""]
    for line in _FENCED.sub("\n\n", text).split("\n"):
        wrapped = len(found[-1]) > 50 and found[-1][-1] not in ".!?:。" and not LIST_MARK.match(line)
        if _NOT_PROSE.match(line) or not line.strip():
            found.append("")
        elif wrapped and (not line.lstrip()[0].isupper() or re.search(r"(?:,| (?:the|a|to|of|in|on|and))$", found[-1])):
            found[-1] += f" {line.strip()}"
        else:
            found.append(line.strip())
    return [passage for passage in found if passage]
