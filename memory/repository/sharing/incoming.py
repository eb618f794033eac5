"""What others wrote, as operations to review. The caller holds the transaction."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from itertools import combinations

from ....base.errors import InvalidInput, Unsafe
from ....base.text.diffs import word_diff
from ....base.times import now
from ...records import Core, Operation, Proposal, cores, drafts
from ...review import acts, effects, verdicts
from ...store import ids
from ...store.admission import admit, admit_optional
from ...store.ledger import Ledger
from . import records, statements
from .folder import shown
from .records import SOURCE, SharedFile, Verdict
from .state import Line, State
from .statements import Statement

PURGE_REQUEST = "purge_request"
"""A key of an operation's `extra`."""

_MOST_AT_ONCE = 20
"""Changes to one fact. More wait for the next time, which keeps the work linear whatever the files say."""


def admitted(name: str, raw: bytes) -> Statement:
    statement = statements.parse(name, raw)
    admit(name, "name")
    if statement.kind == "core":
        admit(statement.content, "text")
        admit_optional(statement.topic, "topic")
        admit_optional(statement.paths, "paths glob")
    return statement


def note_files(ledger: Ledger, scope: str, files: Mapping[str, bytes]) -> tuple[dict[str, str], list[str]]:
    """The id of each sound file by its name, and a sentence for each other one."""
    known = defaultdict(list)
    for file in records.of_scope(ledger, scope):
        known[file.name].append(file)
    present, problems = {}, []
    for name, raw in files.items():
        if any(file.state == "forgotten" for file in known[name]):
            continue
        found = next((file for file in known[name] if file.bytes == statements.digest(raw)), None)
        try:
            found = found or _noted(ledger, scope, name, raw, known[name])
            present[name] = found.id
        except (InvalidInput, Unsafe) as error:
            problems.append(f"{shown(name)} was passed over: {str(error).rstrip('.')}.")
    return present, problems


def _noted(ledger: Ledger, scope: str, name: str, raw: bytes, versions: list[SharedFile]) -> SharedFile:
    statement = admitted(name, raw)
    for file in versions:
        if (file.kind, file.words, file.replaces) == (statement.kind, statement.words, statement.replaces):
            records.change(ledger, file, bytes=statements.digest(raw))
            return file
    return records.add(ledger, scope, name, statement, raw)


def _take(ledger: Ledger, file: SharedFile, verdict: Verdict) -> None:
    if file.state == "taken" and file.operation_id == verdict.operation_id:
        return
    records.change(ledger, file, state="taken", operation_id=verdict.operation_id)
    if file.kind == "core":
        records.take_dates(ledger, verdict.operation_id)
        # A reviewer's edit differs from the file, and so goes back to the team as a change.
        found = [] if verdict.is_edited else cores.by_ids(ledger, [str(verdict.core_id)])
        words = statements.words_of(found[0]) if found else file.words
        records.change(ledger, file, core_id=verdict.core_id, core_words=words)


def _withdraw(ledger: Ledger, operation_id: str, why: str) -> None:
    verdicts.close(ledger, drafts.operation(ledger, operation_id), "withdrawn", why)


def note_verdicts(ledger: Ledger, scope: str) -> None:
    """An undo counts as a rejection. It is one's own affair, and does not go back to the team."""
    given = records.verdicts(ledger, scope)
    for file in records.of_scope(ledger, scope):
        own = given.get(file.id, [])
        for verdict in own:
            # No model redrafts a teammate's words: the file is aimed anew.
            if verdict.awaits_redraft or (file.state == "forgotten" and verdict.status == "pending"):
                _withdraw(ledger, verdict.operation_id, "Memory changed under it, so its file is read again.")
        approved = [verdict for verdict in own if verdict.status == "approved"]
        is_recognised = file.state == "taken" and not file.operation_id
        if file.mine or file.state == "forgotten" or is_recognised:
            continue
        if approved:
            _take(ledger, file, approved[-1])
        elif own and own[-1].status == "pending":
            records.change(ledger, file, state="asked")
        elif own[-1].status in ("rejected", "denied", "undone") if own else file.state == "asked":
            records.change(ledger, file, state="declined")


def _bind(ledger: Ledger, file: SharedFile, core: Core) -> None:
    words = statements.words_of(core)
    records.change(ledger, file, state="taken", core_id=core.id, core_words=words, operation_id=None)


def _recognise_outdated(ledger: Ledger, state: State, line: Line) -> None:
    """A core in the words of an outdated file is that file's, unless it was observed after the line's last change."""
    last_change = max(file.approved_at for file in line.files)
    live_words = {file.words for file in line.files if state.is_live(file)}
    for file in line.files:
        twin = state.twin(file) if file.is_undecided and file.words not in live_words else None
        if twin and twin.observed_at <= last_change:
            _bind(ledger, file, twin)


def _outdated_here(state: State, file: SharedFile, raw: bytes) -> Core | None:
    """The core that had the file's words, if this home has moved on from them since the file's author saw them."""
    history = [] if file.replaces else state.saying.get(file.words, [])
    observed_at = statements.parse(file.name, raw).observed_at if history else None
    for core in history:
        if observed_at and core.superseded_at and observed_at <= core.superseded_at:
            return core
    return None


def recognise(ledger: Ledger, state: State, files: Mapping[str, bytes]) -> None:
    """A file that says what a core here says needs no review, as when two people adopt one AGENTS.md."""
    for line in state.lines():
        _recognise_outdated(ledger, state, line)
        for file in line.news[:_MOST_AT_ONCE]:
            known = state.twin(file) or _outdated_here(state, file, files[file.name])
            if known and all(core.id == known.id for core in line.targets(file)):
                _bind(ledger, file, known)


@dataclass
class _Question:
    """One operation, for a file and any others that say the same."""

    proposal: Proposal
    files: list[SharedFile] = field(default_factory=list)
    operation_id: str | None = None

    @property
    def key(self) -> tuple[object, ...]:
        return _key(self.proposal, [file.id for file in self.files])


def _key(proposal: Proposal, file_ids: Collection[str]) -> tuple[object, ...]:
    return proposal.kind, frozenset(proposal.target_ids), frozenset(file_ids)


def _warnings(line: Line, file: SharedFile) -> tuple[str, ...]:
    kinds = {other.kind for other in line.others(file)}
    if "core" in kinds:
        return ("This fact was changed in two ways at once. Both are kept, as a conflict to settle.",)
    return ("This fact was also retired or purged, by someone who had not seen this change.",) if kinds else ()


def _stating(line: Line, file: SharedFile, statement: Statement, targets: list[Core]) -> Proposal:
    dates = {"observed_at": statement.observed_at, "ends_at": statement.ends_at}
    extra: dict[str, object] = {"verbatim": statement.verbatim, effects.APART: statement.apart}
    extra |= {name: time.timestamp() for name, time in dates.items() if time}
    changes = word_diff(" ".join(core.content for core in targets), statement.content) if targets else ()
    return Proposal(
        kind="merge" if len(targets) > 1 else "supersede" if targets else "new_core",
        content=statement.content,
        scope=file.scope,
        topic=statement.topic,
        paths=statement.paths,
        ends_at=statement.ends_at,
        target_ids=tuple(core.id for core in targets),
        dropped=tuple(text.strip() for kind, text in changes if kind == "removed" and text.strip()),
        rationale=f"It was shared in {shown(file.name)}." + _glob_change(targets, statement.paths),
        warnings=_warnings(line, file),
        worded_by="own words",
        extra=extra,
    )


def _glob_change(targets: list[Core], paths: str | None) -> str:
    if not targets or targets[0].paths == paths:
        return ""
    return f" It now applies to {paths or 'every file'}, instead of {targets[0].paths or 'every file'}."


def _retiring(file: SharedFile, core: Core) -> Proposal:
    proposal = replace(acts.retirement(core, f"It was retired in {shown(file.name)}."), worded_by="own words")
    if file.kind == "retirement":
        return proposal
    return replace(
        proposal,
        rationale=f"It, or what replaced it, was purged in {shown(file.name)}.",
        warnings=(f"Approval keeps it as history; `nightcap forget {ids.short(core.id)}` erases it.",),
        extra={PURGE_REQUEST: True},
    )


def _questions(state: State, line: Line, news: list[SharedFile], files: Mapping[str, bytes]) -> list[_Question]:
    """No core is the target of two, so they can be approved in any order."""
    claimed = {twin.id for twin in map(state.twin, news) if twin}
    questions: list[_Question] = []
    for file in news:
        targets = [core for core in line.targets(file) if core.id not in claimed]
        if file.kind != "core":
            questions += [_Question(_retiring(file, core), [file]) for core in targets]
            claimed.update(core.id for core in targets)
            continue
        # One operation has one glob. The others stay, in conflict with it.
        targets = [core for core in targets if core.paths == targets[0].paths]
        claimed.update(core.id for core in targets)
        statement = statements.parse(file.name, files[file.name])
        if targets or not statement.ends_at or statement.ends_at > now():
            questions.append(_Question(_stating(line, file, statement, targets), [file]))
    return questions


def _without_repeats(questions: list[_Question]) -> list[_Question]:
    firsts: dict[str, _Question] = {}
    kept = []
    for question in sorted(questions, key=lambda question: not question.proposal.target_ids):
        file = question.files[0]
        first = firsts.setdefault(file.words, question) if file.kind == "core" else question
        if first is question or question.proposal.target_ids:
            kept.append(question)
        else:
            first.files.append(file)
    return sorted(kept, key=lambda question: (question.files[0].approved_at, question.files[0].name))


def _submit(ledger: Ledger, questions: list[_Question]) -> list[Operation]:
    """They are a person's words, so a denial is final and the reviewer may edit them."""
    proposals = []
    for question in questions:
        extra = question.proposal.extra | {SOURCE: [file.id for file in question.files]}
        proposals.append(drafts.defused(ledger, replace(question.proposal, extra=extra)))
    if not proposals:
        return []
    draft = drafts.submit(ledger, proposals, source=SOURCE, terminal=True, summary="Shared through the repository.")
    for question, operation in zip(questions, draft.operations, strict=True):
        question.operation_id = operation.id
        for file in question.files:
            records.change(ledger, file, state="asked")
    return list(draft.operations)


def _flag_conflicts(ledger: Ledger, state: State, line: Line, asking: Mapping[SharedFile, _Question]) -> None:
    """Whatever stands on one line says different things of one fact."""
    questions = [asking[file] for file in line.news if file in asking and file.kind == "core"]
    leaving: set[str] = set()
    for file in line.news:
        leaving.update(asking[file].proposal.target_ids if file in asking else ())
    standing = [state.stated_by(file) or state.twin(file) for file in line.files]
    sides = {core.id: state.words[core.id] for core in standing if core and core.id not in leaving}
    sides |= {str(question.operation_id): question.files[0].words for question in questions}
    for first, second in combinations(list(sides)[:_MOST_AT_ONCE], 2):
        if sides[first] != sides[second]:
            records.flag_conflict_once(ledger, first, second)


def waiting(ledger: Ledger, scope: str) -> list[Operation]:
    return [operation for operation in drafts.pending(ledger) if operation.scope == scope and SOURCE in operation.extra]


def _change(proposal: Proposal) -> tuple[object, ...]:
    return proposal.scope, proposal.kind, proposal.content, proposal.paths, frozenset(proposal.target_ids)


def _not_asked_by_a_file(ledger: Ledger, questions: list[_Question]) -> list[_Question]:
    """One pull may bring a change twice: in its shared file, and in an adopted one. It is reviewed once."""
    asked = set(map(_change, records.pending_hand_edits(ledger)))
    return [
        question
        for question in questions
        if PURGE_REQUEST in question.proposal.extra or _change(question.proposal) not in asked
    ]


def queue(
    ledger: Ledger, scope: str, state: State, files: Mapping[str, bytes], *, news: bool, accept: bool
) -> list[Operation]:
    """Make the queue mirror the files, and give what is new in it. Without `news`, only what was in it is redone."""
    lines = state.lines()
    questions = []
    for line in lines:
        asked = [file for file in line.news if news or file.state == "asked"]
        questions += _questions(state, line, asked[:_MOST_AT_ONCE], files)
    questions = _without_repeats(questions)
    if not accept:
        questions = _not_asked_by_a_file(ledger, questions)
    wanted = {question.key: question for question in questions}
    undecided = {file.id for file in state.files if file.state != "taken" or not file.operation_id}
    for operation in waiting(ledger, scope):
        question = wanted.get(_key(operation, operation.extra[SOURCE]))
        if question:
            question.operation_id = operation.id
        elif undecided.intersection(operation.extra[SOURCE]):
            _withdraw(ledger, operation.id, "Its file has gone, or has been overtaken.")
    queued = _submit(ledger, [question for question in questions if not question.operation_id])
    asking = {}
    for question in questions:
        asking.update(dict.fromkeys(question.files, question))
    for line in lines:
        _flag_conflicts(ledger, state, line, asking)
    return queued
