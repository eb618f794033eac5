"""Drafts, operations and sleeps as a person reads them."""

import sys
from collections.abc import Mapping

from ..api.cases import Case
from ..base.text.diffs import Change
from ..memory.records import STATED, Draft, Operation, Sleep
from ..memory.store.ids import short
from .output import Styled, count, moment, say, table

_KINDS = {"new_core": "green", "attach": "blue", "supersede": "yellow", "verbatim": "magenta"}
_LABELS = {"attach": "evidence", "retire": "retires"}


def _sure(operation: Operation) -> str:
    return "" if operation.confidence is None else f"{operation.confidence:.0%}"


def _status(operation: Operation) -> str:
    return operation.status + " (auto)" * (operation.decided_by == "auto")


def _cautions(operation: Operation) -> str:
    """For a table, which has no room for `show`'s lines."""
    said = [f"drops: {'; '.join(operation.dropped)}"] if operation.dropped else []
    if operation.ends_at:
        said.append(f"until {moment(operation.ends_at)}")
    if operation.warnings:
        said.append(count(len(operation.warnings), "warning"))
    return "".join(f" [{each}]" for each in said)


def draft(shown: Draft, files: Mapping[str, str] | None = None) -> None:
    """`files` names the file that each scope's operations would land in."""
    attempt = f"attempt {shown.attempt}{', terminal' if shown.terminal else ''}"
    say((f"Draft {short(shown.id)}", "bold"), f"  {shown.status}, {attempt}, {moment(shown.created_at)}")
    rows = [
        (
            short(op.id),
            op.kind,
            _status(op),
            _sure(op),
            " ".join(map(short, op.target_ids)),
            *([files[op.scope]] if files else []),
            op.content + _cautions(op),
        )
        for op in shown.operations
    ]
    table(("id", "kind", "status", "sure", "target", *(["file"] if files else []), "content"), rows)


def marked(change: Change) -> Styled:
    tag, text = change
    if tag == "same":
        return text, ""
    # The brackets stay on a terminal too, for those who cannot tell the colours apart.
    return (f"[-{text}-]", "red") if tag == "removed" else (f"{{+{text}+}}", "green")


def line(label: str, *parts: str | Styled) -> None:
    def indented(part: str | Styled) -> Styled:
        text, style = (part, "") if isinstance(part, str) else part
        return text.replace("\n", "\n" + " " * 12), style

    say((f"  {label:<10}", "dim"), *map(indented, parts))


def record(label: str, record_id: str, words: str) -> None:
    line(label, (short(record_id), "cyan"), f" {words}")


def case(shown: Case) -> None:
    operation = shown.operation
    facts = [_status(operation), f"attempt {operation.attempt}" + " (terminal)" * operation.terminal]
    facts += [f"{_sure(operation)} sure"] * (operation.confidence is not None) + [shown.place]
    kind = (operation.kind, f"bold {_KINDS.get(operation.kind, 'red')}")
    say((short(operation.id), "cyan"), "  ", kind, "  ", ", ".join(facts))
    line(_LABELS.get(operation.kind, "says"), (operation.content, "bold" if sys.stdout.isatty() else ""))
    if "content" in operation.before_edit:
        line("unedited", operation.before_edit["content"])
    if operation.ends_at:
        line("until", moment(operation.ends_at))
    for phrase in shown.losses:
        line("drops", (phrase, "bold red"))
    for core in shown.targets:
        record("core", core.id, core.content)
    if shown.diff:
        line("rewording" if operation.restated else "diff", *map(marked, shown.diff))
    stating = {source.entry_id for source in operation.sources if source.value == STATED}
    for entry in shown.sources:
        label = "source" if entry.id in stating else "history"
        record(label, entry.id, f"{moment(entry.observed_at)}  {entry.content}")
    line("why", operation.rationale)
    for warning in (*operation.warnings, *([f"The rewording would {shown.objection}."] if shown.objection else [])):
        line("warning", (warning, "yellow"))
    for rival in shown.rivals:
        record("conflict", rival.id, rival.content)
    for earlier in shown.earlier:
        target = f" {short(earlier.target_id)}" if earlier.target_id else ""
        line(f"attempt {earlier.attempt}", f"{earlier.kind}{target}: {earlier.restated or earlier.content}")
        line("critique" if earlier.critique else "stale", (earlier.critique or earlier.note or "", "italic"))
    for label, text in (("critique", operation.critique), ("note", operation.note)):
        if text:
            line(label, (text, "italic"))


def sleep_summary(sleep: Sleep) -> str:
    counts = sleep.counts
    if sleep.status in ("failed", "interrupted", "running"):
        return {
            "failed": f"It failed. {sleep.error}",
            "interrupted": "It was interrupted; the next sleep resumes it.",
        }.get(sleep.status, "It is still running, or was killed; the next sleep resumes it.")
    said = ["No entries to sleep on."]
    if counts["gathered"]:
        model = "no model" if sleep.model == "none" else sleep.model
        said = [
            f"{count(counts['gathered'], 'entry', 'entries')} with {model} in {counts['seconds']:.0f} s:",
            f"{counts['drafted']} drafted into {count(counts['operations'], 'operation')},",
            f"{counts['left']} left, {counts['failed']} failed.",
        ]
    known = {"gathered", "drafted", "operations", "left", "failed", "seconds"}
    known |= {"calls", "opinions", "tokens_read", "tokens_written"}
    others = [f"{name.replace('_', ' ')}: {value}" for name, value in counts.items() if value and name not in known]
    if others:
        said.append(f"{'; '.join(others).capitalize()}.")
    if sleep.status == "stopped":
        said.append("Time ran out; the rest waits for the next sleep.")
    return " ".join(said)
