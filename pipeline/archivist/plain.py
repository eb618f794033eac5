"""Reading a conversation in plain text: `User:` and `Assistant:` lines, headings, or one person's notes."""

import re

from .conversation import Conversation, Role, Turn

_NAMES: dict[Role, str] = {
    "user": "user|human|me|you|you said",
    "assistant": "assistant|ai|bot|agent|model|claude(?: code)?|(?:github )?copilot|chatgpt(?: said)?|gemini|cursor",
    "output": r"(?:tool|function)(?:[ _](?:output|result|call|use|response))?|output|result|observation"
    r"|(?:fetched|web)(?: page)?",
    "context": "system|developer|context|(?:recalled )?memor(?:y|ies)|recalled",
}
_NAME = "|".join(f"(?P<{role}>{names})" for role, names in _NAMES.items())
_LABEL = re.compile(
    rf"(?P<heading>#{{1,6}} (?:[^\w\s]+ )?)?(?:[\[(]?\d[\d:/.T ,APM-]{{3,24}}[\])]? )?"
    rf"[*_]{{0,2}}(?P<open>\[)?(?:{_NAME})"
    r"(?: ?\([^()\n]{0,60}\))?(?(open)(?::[^\]\n]{0,60})?\]:?|[*_]{0,2}(?: ?[:：](?!//)|(?(heading)\s*$|(?<=\*)\s*$)))"
    r"[*_]{0,2}[ \t]*",
    re.IGNORECASE,
)
# How Claude Code draws a conversation, and exports it.
_DRAWN: dict[str, Role] = {">": "user", "❯": "user", "⏺": "assistant", "●": "assistant", "⎿": "output"}
_DRAWN_LABEL = re.compile(r"([>❯⏺●]|\s+⎿)\s+")
_CONTINUES = re.compile(r"\s|[-*•>$] |\d+[.)] |```|~~~|<|(?i:first|then|next|after|finally|lastly|step \d)\b")


def names_speakers(text: str) -> bool:
    return any(match and match["user"] for match in map(_LABEL.match, text.split("\n")))


def _label(line: str, drawn: bool) -> tuple[Role, str, str] | None:
    """The speaker, the label as written, and the rest of the line."""
    match = _DRAWN_LABEL.match(line) if drawn else None
    if match:
        return _DRAWN[match[1].strip()], "", line[match.end() :]
    match = _LABEL.match(line)
    if match:
        return next(role for role in _NAMES if match[role]), match[0], line[match.end() :]
    return None


def read(text: str) -> Conversation:
    """Text that names no speaker is the user's, a turn to each passage, so that the file may grow."""
    lines = re.split(r"\r\n|\r|\n", text)
    drawn = any(line.startswith(("⏺ ", "● ")) for line in lines) and any(
        line.startswith(("> ", "❯ ")) for line in lines
    )
    labels = [_label(line, drawn) for line in lines]
    labelled = any(label and label[0] == "user" for label in labels)
    turns: list[tuple[Role, str, list[str]]] = [("context" if labelled else "user", "", [])]
    fenced = ended = False
    for line, label in zip(lines, labels, strict=True):
        role, _, said = turns[-1]
        if label and not fenced:
            turns.append((label[0], label[1], [label[2]]))
        elif role == "user" and not labelled and not fenced and ended and line and not _CONTINUES.match(line):
            turns.append((role, "", [line]))
        else:
            said.append(line.removeprefix("  ") if drawn else line)
        fenced ^= (line.count("```") + line.count("~~~")) % 2 == 1
        ended = line.rstrip()[-1] in ".!?。" if line.strip() else ended
    return Conversation(
        [Turn(role, "\n".join(said).strip(), tool=label) for role, label, said in turns if "".join(said).strip()]
    )
