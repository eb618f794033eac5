"""Finding a procedure of several steps in a text, in a run of notes, or in the commands that mended a failure."""

import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass

from ...base.text import sentences
from .conversation import Turn

LEAST_STEPS, MOST_STEPS = 3, 30
_LEAST_COMMANDS = 2
_LONGEST = 20_000
_PROGRAMS = (
    "git make npm npx pnpm yarn pip uv poetry python python3 pytest tox cargo go mvn gradle docker kubectl helm "
    "terraform ansible aws gcloud az ssh scp rsync systemctl sudo brew apt apt-get rm cp mv mkdir psql alembic rails "
    "bundle rake dotnet flutter pod gh node bazel cmake redis-cli vault"
).replace(" ", "|")
_COMMAND = re.compile(
    rf"`([^`\n]+)`|^\s*\$ (.+)|(?:(?<![\w-])(?!go (?:to|back|into)|make (?:sure|a|an|the|it)\b)(?=(?:{_PROGRAMS}) )"
    r"|(?<!\S)(?=\./\w))((?:[^\s,;]+ ?){1,6}?)(?=[,;]|\.?$|\.\s| (?:and|then|to|so|in|first)\b)",
    re.MULTILINE,
)
_FENCED = re.compile(r"```[^\n]*\n(.*?)```", re.DOTALL)
_NUMBERED = re.compile(r"(?i)(?:^ ?|(?<=[\s:(]))(?:\*\*)?(?:step (\d{1,2})[.):,]?|(\d{1,2})[.)])(?:\*\*)?\s+", re.M)
_BULLET = re.compile(r"^[-*•] +", re.MULTILINE)
_ORDER_WORDS = r"(?:first(?:ly)?|second(?:ly)?|third(?:ly)?|then|next|after that|afterwards|finally|lastly|last)"
_NEXT = re.compile(rf"(?i)(?:^|(?<=[\s:]))(?:and )?(?:only )?{_ORDER_WORDS}\b[,:]?\s+")
_IS_STEP = re.compile(rf"(?i)\bstep \d|^\d[.)] |(?:^|[,:] ){_ORDER_WORDS}\b|^(?:after|once) ")
_ONLY_LOOKS = re.compile(
    r"(?:ls|cat|cd \S+$|pwd|echo|grep|rg|find|head|tail|less|which|wc|env|ps|tree|stat|sed -n|sleep|man|lsof"
    r"|git (?:status|diff|log|show|blame)|docker (?:ps|logs)|kubectl (?:get|logs|describe))(?!\S)"
    r"|.* --(?:help|version)$"
)
HARD_WON = re.compile(
    r"(?i)\b(?:finally|figured|at last|took (?:me|us|ages|hours|\w+ (?:hours?|tries|attempts))|hours?|trial and error"
    r"|fail\w*|broke\w*|stuck|(?:didn't|doesn't|not) work\w*|order matters|(?:this|that|exact) order|the trick"
    r"|only way|next time|remember|write (?:this|that|it) down|worked|works now|fixed it|did it)\b"
)
DID_NOT_WORK = re.compile(
    r"(?i)\b(?:still (?:fail|broke|not|get|the same)\w*|(?:didn't|did not|doesn't) (?:work|help))"
)
_HOW_TO = re.compile(
    r"(?i)(?:^|[.!:,] )to \w+|\b(?:how (?:to|we|i)|procedure|runbook|process|steps (?:to|for)|always)\b"
)


@dataclass(frozen=True)
class Procedure:
    purpose: str
    """What was said before the steps."""
    steps: tuple[str, ...]
    """Copied, never written: a command cannot be invented or altered."""
    caveat: str = ""
    request: str = ""
    """What the user had asked for, which may name it better than the purpose does."""

    def covers(self, sentence: str) -> bool:
        return any(part and (sentence in part or part in sentence) for part in (self.purpose, *self.steps, self.caveat))

    def alone(self, request: str = "") -> "Procedure":
        """With one sentence on either side. The others may become entries, and no fact is kept in two places."""
        *earlier, purpose = sentences.sentences(self.purpose)
        caveat = sentences.sentences(self.caveat)[0]
        return Procedure(purpose.strip(), self.steps, caveat.strip(), request or "".join(earlier[-1:]))

    @property
    def commands(self) -> list[str]:
        return [command for step in self.steps for command in commands(step)]

    @property
    def text(self) -> str:
        listed = (
            f"{number}. {textwrap.indent(step, ' ' * (len(str(number)) + 2)).lstrip()}"
            for number, step in enumerate(self.steps, start=1)
        )
        return "\n\n".join(filter(None, (self.purpose, "\n".join(listed), self.caveat)))


def commands(text: str) -> list[str]:
    fenced = [line.strip() for block in _FENCED.findall(text) for line in block.split("\n") if line.strip()]
    return fenced + ["".join(groups).strip() for groups in _COMMAND.findall(_FENCED.sub("", text))]


def _masked(text: str) -> str:
    return re.sub(r"```.*?```|`[^`\n]*`", lambda match: "`" * len(match[0]), text, flags=re.DOTALL)


def _tidy(step: str) -> str:
    first, _, rest = step.strip().partition("\n")
    return re.sub(r"(?:[,;]|,? and)$", "", f"{first}\n{textwrap.dedent(rest)}".strip())


def _cut(text: str, marks: Sequence[tuple[int, int]]) -> Procedure | None:
    """Each mark is the span of what opens a step. The last step ends with its line, or the code under it."""
    if not LEAST_STEPS <= len(marks) <= MOST_STEPS:
        return None
    last = marks[-1][1]
    closing = re.search(r"\n+(?![\s`])|\Z", _masked(text)[last:])
    end = last + (closing.start() if closing else 0)
    ends = [*(start for start, _ in marks[1:]), end]
    steps = tuple(_tidy(text[start:stop]) for (_, start), stop in zip(marks, ends, strict=True))
    purpose = text[: marks[0][0]].strip().rpartition("\n\n")[2]
    caveat = text[end:].strip().partition("\n\n")[0]
    return Procedure(purpose, steps, "" if "?" in caveat else caveat) if all(steps) else None


def _numbered(text: str) -> Procedure | None:
    marks: list[tuple[int, int]] = []
    for match in _NUMBERED.finditer(_masked(text)):
        if int(match[1] or match[2]) == len(marks) + 1:
            marks.append(match.span())
    return _cut(text, marks)


def _narrated(text: str) -> Procedure | None:
    """ "First …, then …, finally …". The first step may have no word to mark it."""
    masked = _masked(text)
    found = commands(text)
    opening = text.find(found[0]) if found else 0
    marks = [match.span() for match in _NEXT.finditer(masked)]
    if not marks:
        return None
    early = [mark for mark in marks if mark[1] <= opening and not re.search(r"[.:!]\s", masked[mark[1] : opening])]
    start = max((match.end() for match in re.finditer(r"[.:!,]\s+|\n", masked[:opening])), default=0)
    return _cut(text, [*(early[-1:] or [(start, start)]), *(mark for mark in marks if mark[0] > opening)])


def _scripted(text: str) -> Procedure | None:
    """A block of shell lines."""
    block = re.search(r"```(?:bash|sh|shell|zsh|console|powershell)?\n(.*?)```", text, re.DOTALL)
    lines = [line.strip().removeprefix("$ ") for line in block[1].split("\n")] if block else []
    steps = [line for line in lines if line and not line.startswith("#")]
    if not block or len(steps) < LEAST_STEPS or any(step.endswith("\\") or not commands(step) for step in steps):
        return None
    return Procedure(text[: block.start()].strip().rpartition("\n\n")[2], tuple(map(_as_code, steps)))


def _as_code(command: str) -> str:
    if "\n" not in command and "`" not in command:
        return f"`{command}`"
    fence = "`" * max(3, 1 + max(map(len, re.findall("`+", command)), default=0))
    return f"{fence}sh\n{command}\n{fence}"


def _is_whole(found: Procedure) -> bool:
    """A list of changed files has code spans too, so some must look like something to run."""
    runs = {command for command in found.commands if " " in command or command.startswith("./")}
    return LEAST_STEPS <= len(found.steps) <= MOST_STEPS and len(runs) >= _LEAST_COMMANDS


def is_a_record(found: Procedure) -> bool:
    """A user's list of steps may only be a list of things to do now."""
    said = f"{found.purpose}\n{found.caveat}"
    return bool(HARD_WON.search(said) or _HOW_TO.search(said))


def in_text(text: str) -> Procedure | None:
    if len(text) > _LONGEST or len(set(commands(text))) < _LEAST_COMMANDS:
        return None
    bulleted = _cut(text, [match.span() for match in _BULLET.finditer(_masked(text))])
    ordered = (
        bulleted if bulleted and re.search(r"(?i)\b(?:steps?|order|how to|procedure)\b", bulleted.purpose) else None
    )
    return next((p for p in (_numbered(text), ordered, _scripted(text), _narrated(text)) if p and _is_whole(p)), None)


def is_step(note: str) -> bool:
    return bool(_IS_STEP.search(note)) and bool(commands(note))


def in_notes(notes: Sequence[str], topic: str | None) -> Procedure | None:
    """A step to each note, in the order written unless they are numbered."""
    numbered = [_NUMBERED.search(note) for note in notes]
    if all(numbered):
        notes = [note for _, note in sorted(zip((int(m[1] or m[2]) for m in numbered if m), notes, strict=True))]
    found = Procedure(topic or "", tuple(notes))
    return found if _is_whole(found) else None


def in_calls(exchange: Sequence[Turn], request: str) -> Procedure | None:
    """A command failed, others were run, and then it passed. Tools' output is read for nothing but that."""
    failed = {turn.call_id: turn.failed for turn in exchange if turn.role == "output"}
    calls = [turn for turn in exchange if turn.role == "call" and turn.call_id in failed]
    runs = [(call.text.strip(), failed[call.call_id]) for call in calls if not _ONLY_LOOKS.match(call.text.strip())]
    # An edit to a file may have been the cure, and no list of commands would repeat it.
    edited = any(re.search(r"(?i)edit|write|create|patch|replace", call.tool) for call in calls if not call.text)
    for start, (command, broke) in enumerate(runs):
        if re.fullmatch(r"[^`\n]+", command) and broke and not edited and (command, False) in runs[start:]:
            between = runs[start : runs.index((command, False), start)]
            steps = [*dict.fromkeys(other for other, bad in between if other and not bad), command]
            found = Procedure(f"When {_as_code(command)} fails:", tuple(map(_as_code, steps)), request=request)
            return found if _is_whole(found) else None
    return None
