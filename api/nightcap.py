"""The one object that a program needs. Each method states a promise, and leaves the work to a module beside this."""

from collections.abc import Mapping, Sequence
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Literal, Self

from ..base.progress import Progress
from ..base.times import DateOrder
from ..memory.backup.restore import RestoreReport
from ..memory.exporting.formats import Target
from ..memory.exporting.links import Link
from ..memory.forget import purge
from ..memory.records import (
    Brief,
    Call,
    Conflict,
    Core,
    Draft,
    DraftStatus,
    Entry,
    Hit,
    Intent,
    Kind,
    Operation,
    Tier,
    Tombstone,
    briefs,
    conflicts,
    cores,
    entries,
    intents,
    listings,
)
from ..memory.records.skills import Skill
from ..memory.review.editing import Edit
from ..memory.search.filters import Filters
from ..pipeline.archivist.conversation import LearnReport
from ..pipeline.reports import RedraftReport, SleepReport
from . import (
    curating,
    files,
    forgetting,
    importing,
    learning,
    noting,
    prompting,
    recalling,
    repository,
    reviewing,
    safekeeping,
    scanning,
    skills,
    sleeping,
    status,
    tuning,
    undoing,
)
from .cases import Case
from .forgetting import DEFAULT_REASON, PurgeReport
from .importing import ImportReport
from .prompting import Template
from .recalling import Story
from .reviewing import ALL, Verdicts
from .scanning import ScanFinding
from .skills import SkillDiff
from .status import Status
from .tuning import Approval, Graph
from .workspace import PathLike, Workspace

if TYPE_CHECKING:
    from ..memory.exporting.adopted.adopting import Adoption
    from ..memory.exporting.context import Context
    from ..memory.exporting.preview import FileDiff
    from ..memory.exporting.report import Export
    from ..memory.importing.sources import Format
    from ..memory.repository.sharing.run import ShareReport
    from ..memory.repository.verifying.run import Verification
    from ..pipeline.tuning.reports import Calibration, Evaluation, Replay


class Nightcap:
    """A home of notes and memory. Any unique prefix of an id will do. Close it, or use it in a `with`."""

    def __init__(self, home: PathLike | None = None, *, project: PathLike | None = None, **settings: object) -> None:
        """Open a home, by default NIGHTCAP_HOME or the user's own, making it if need be.

        `project` is a project's name, id or folder; by default the git checkout around the working
        directory. Other keywords are settings, which beat the environment and settings.toml.
        """
        # For Nightcap's own command line and server. It is no part of the promised surface.
        self.workspace = Workspace(home, project, settings)
        self.home: Path = self.workspace.home

    def close(self) -> None:
        """Let go of the ledger and the index."""
        self.workspace.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    # The day

    def add(
        self,
        content: str,
        *,
        topic: str | None = None,
        verbatim: bool = False,
        scope: str | None = None,
        paths: str | None = None,
        observed_at: datetime | None = None,
        replaces: str | None = None,
        until: datetime | None = None,
    ) -> Entry:
        """Write a short-term entry. The scope is user, global or project; by default the project, if any.

        `replaces` names the current core that it changes, whose scope and glob become the defaults.
        `until` is when it stops holding.
        """
        return noting.add(self.workspace, content, topic, verbatim, scope, paths, observed_at, replaces, until)

    def preserve(self, entry_id: str) -> Entry:
        """Have the next sleep draft this entry word for word."""
        return entries.set_verbatim(self.workspace.ledger, self.workspace.full_id(entry_id, "entry"), True)

    def release(self, entry_id: str) -> Entry:
        """Take the verbatim mark off."""
        return entries.set_verbatim(self.workspace.ledger, self.workspace.full_id(entry_id, "entry"), False)

    def intend(
        self,
        content: str,
        *,
        topic: str | None = None,
        at: datetime | None = None,
        when: str | None = None,
        expires_at: datetime | None = None,
        scope: str | None = None,
    ) -> Intent:
        """Write an intent, due `at` a time, `when` an event happens, or else always."""
        return noting.intend(self.workspace, content, topic, at, when, expires_at, scope)

    def complete(self, intent_id: str) -> Intent:
        """Mark an intent as done. The next sleep makes it a long-term record."""
        return intents.complete(self.workspace.ledger, self.workspace.full_id(intent_id, "intent"))

    def brief(
        self,
        summary: str,
        *,
        promote: Sequence[str] = (),
        noise: Sequence[str] = (),
        completed: Sequence[str] = (),
        scope: str | None = None,
    ) -> Brief:
        """Tell the next sleep what mattered. Hints match entries by meaning; `completed` names intents."""
        return noting.brief(self.workspace, summary, promote, noise, completed, scope)

    def import_notes(
        self,
        source: PathLike | BinaryIO,
        *,
        scope: str | None = None,
        format: "Format | None" = None,
        encoding: str | None = None,
        dates: DateOrder | None = None,
        strict: bool = False,
        dry_run: bool = False,
    ) -> ImportReport:
        """Add the notes of a file, a folder or a binary stream as entries. Importing them again adds nothing.

        One malformed row stops it all. A row that the scanner refuses is skipped, or with `strict` stops it all.
        """
        return importing.import_notes(self.workspace, source, scope, format, encoding, dates, strict, dry_run)

    # The night

    def sleep(
        self,
        model: PathLike | None = None,
        *,
        prompts: PathLike | None = None,
        max_minutes: float | None = None,
        progress: Progress | None = None,
    ) -> SleepReport:
        """Purge, redraft what was denied, and draft operations from the new entries.

        `model` is a preset, a GGUF file, a URL or "none"; by default the setting, else the best preset on
        disk. After `max_minutes` it submits what is ready and leaves the rest for the next sleep.
        """
        return sleeping.sleep(self.workspace, model, prompts, max_minutes, progress)

    def redraft(
        self, model: PathLike | None = None, *, prompts: PathLike | None = None, progress: Progress | None = None
    ) -> RedraftReport:
        """Draft again what was denied, from its critiques, and what has gone stale."""
        return sleeping.redraft(self.workspace, model, prompts, progress)

    def status(self) -> Status:
        """How the last sleep went and what waits, in every scope."""
        return status.status(self.workspace)

    # Review

    def drafts(self, status: DraftStatus | Literal["all"] = "pending") -> list[Draft]:
        """Drafts of every scope, oldest first. Edits made by hand in linked files are taken in first."""
        return reviewing.list_drafts(self.workspace, status)

    def show(self, name: str = ALL) -> list[Case]:
        """An operation, a draft's operations, or `all` that are pending, each ready to judge."""
        return reviewing.show(self.workspace, name)

    def propose(self, operations: Sequence[Mapping[str, Any]], *, scope: str | None = None) -> Draft:
        """Queue a draft written elsewhere: each operation has kind, content, source_ids and maybe target_id."""
        return reviewing.propose(self.workspace, operations, scope)

    def approve(
        self,
        *names: str,
        min_confidence: float | None = None,
        restate: bool | None = None,
        content: str | None = None,
        kind: Kind | None = None,
        target_id: str | None = None,
        safe_only: bool = False,
        early: bool = False,
    ) -> Verdicts:
        """Apply operations, drafts or `all`, at once.

        `restate` False keeps an attach's core in its own words; True rewords it even if that would wipe or
        invert it. `content`, `kind` and `target_id` edit one operation, on its terminal attempt only.
        `safe_only` passes over any that is unsure, has a warning or takes something out of memory.
        One that waits for a merge is passed over, unless it is named itself or `early` is given.
        """
        edit = Edit(content=content, kind=kind, target_id=target_id)
        return reviewing.approve(
            self.workspace,
            names,
            edit,
            min_confidence=min_confidence,
            restate=restate,
            safe_only=safe_only,
            early=early,
        )

    def edit(
        self,
        operation_id: str,
        content: str | None = None,
        *,
        kind: Kind | None = None,
        target_id: str | None = None,
        without: Sequence[str] = (),
        restate: bool | None = None,
    ) -> Verdicts:
        """Approve an operation in a person's own words, kind or target, at any attempt.

        For an attach, `content` rewords its core. The entries named in `without` go back to short-term.
        """
        left_out = (without,) if isinstance(without, str) else tuple(without)
        edit = Edit(content=content, kind=kind, target_id=target_id, without=left_out)
        return reviewing.edit_and_approve(self.workspace, operation_id, edit, restate)

    def deny(self, name: str, critique: str) -> Verdicts:
        """Send an operation, or all of a draft, back to be redrafted. A terminal attempt is dropped."""
        return reviewing.deny(self.workspace, name, critique)

    def reject(self, *names: str) -> Verdicts:
        """Throw operations, drafts or `all` away, with no redraft."""
        return reviewing.reject(self.workspace, names)

    def undo(self, record_id: str, *, rewording_only: bool = False, requeue: bool = False) -> Operation:
        """Reverse an approved operation, or the latest one on a core. Gives that operation.

        With `rewording_only`, the core gets its earlier words back and keeps the evidence. With `requeue` the
        operation is pending again, also if it had been undone, rejected or withdrawn before.
        """
        return undoing.undo_one(self.workspace, record_id, rewording_only, requeue)

    def undo_batch(self, name: str = undoing.LAST, *, requeue: bool = False) -> list[Operation]:
        """Reverse the `last` approvals, all that were approved with one operation, or a draft's: all or none."""
        return undoing.undo_batch(self.workspace, name, requeue)

    # Recall

    def entries(self, *, scope: str | None = None, history: bool = False) -> list[Entry]:
        """Short-term memory, oldest first. `history` adds the entries that have become evidence.

        By default the project, global and user scopes; `all` is every scope.
        """
        return entries.in_scopes(self.workspace.ledger, self.workspace.reading_scopes(scope), history=history)

    def intents(self, *, scope: str | None = None, history: bool = False) -> list[Intent]:
        """Open intents. `history` adds the completed and the expired."""
        return intents.in_scopes(self.workspace.ledger, self.workspace.reading_scopes(scope), history=history)

    def cores(self, *, scope: str | None = None, history: bool = False) -> list[Core]:
        """Long-term memory, oldest first. `history` adds the superseded."""
        return cores.in_scopes(self.workspace.ledger, self.workspace.reading_scopes(scope), history=history)

    def briefs(self, *, history: bool = False) -> list[Brief]:
        """Briefs that still steer a sleep. `history` adds those used up."""
        ledger = self.workspace.ledger
        return briefs.by_ids(ledger, listings.briefs(history=history).ids(ledger))

    def search(
        self,
        query: str,
        *,
        tier: Tier | None = None,
        limit: int = 5,
        history: bool = False,
        scope: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        topic: str | None = None,
        as_of: datetime | None = None,
    ) -> list[Hit]:
        """Records by meaning and by exact term, best first.

        `since` and `until` bound when a record was observed. `as_of` finds what held then, instead of now.
        """
        filters = Filters(since=since, until=until, topic=topic, as_of=as_of)
        return recalling.search(self.workspace, query, tier, limit, history, scope, filters)

    def why(self, record_id: str) -> Story:
        """What happened to this entry or intent, or where this core came from."""
        return recalling.why(self.workspace, record_id)

    # Direct changes

    def remember(
        self, content: str, *, topic: str | None = None, scope: str | None = None, paths: str | None = None
    ) -> Core:
        """Store a core at once. If one says this already, in whatever spelling, that core is returned."""
        return curating.remember(self.workspace, content, topic=topic, scope=scope, paths=paths)[0]

    def memories(self, terms: str = "", *, scope: str | None = None) -> list[Core]:
        """Current cores, oldest first; or those that have the terms, best first. No model is used."""
        return curating.memories(self.workspace, terms, scope)

    def promote(self, entry_id: str) -> Core:
        """Make an entry a core at once, in its own words."""
        return curating.promote(self.workspace, entry_id)

    def promote_all(self, *entry_ids: str) -> list[Core]:
        """Promote all of these entries or none, as one batch."""
        return curating.promote_all(self.workspace, entry_ids)

    def retire(self, core_id: str, reason: str | None = None) -> Core:
        """Take a core that is no longer true out of recall. It stays as history, and `undo` brings it back."""
        return curating.retire(self.workspace, core_id, reason)

    def correct(self, core_id: str, content: str) -> Core:
        """Supersede a core at once. Gives the new core; the old one stays as history."""
        return curating.correct(self.workspace, core_id, content)

    def move(self, core_id: str, scope: str, *, paths: str | None = None) -> Core:
        """Move a core to another scope. It keeps its paths glob unless one is given; "" removes it."""
        return curating.move(self.workspace, core_id, scope, paths)

    def conflicts(self) -> list[Conflict]:
        """Pairs of current cores that may contradict each other, likeliest first."""
        return conflicts.unresolved(self.workspace.ledger)

    def resolve(self, conflict_id: str, keep: Literal["newer", "older", "both"]) -> Conflict:
        """Settle a conflict. The core that is not kept becomes history."""
        return curating.resolve(self.workspace, conflict_id, keep)

    # Forgetting and safety

    def forget(
        self,
        record_id: str,
        reason: str = DEFAULT_REASON,
        *,
        now: bool = False,
        or_words: bool = False,
        dry_run: bool = False,
    ) -> PurgeReport:
        """Hide a core, an entry, an intent or a brief for good; erase it at the next sleep, or `now` as `purge` does.

        With `or_words`, it may be named by its very words instead; words that several memories have are refused.
        A `dry_run` changes nothing, and reports what would go.
        """
        return forgetting.forget(self.workspace, record_id, reason, now, or_words, dry_run)

    def purge(self) -> PurgeReport:
        """Erase all that is flagged from every file of the home.

        Raises Busy or StorageError if a file still holds the text. Calling it again then finishes the job.
        """
        return forgetting.purge_flagged(self.workspace)

    def tombstones(self) -> list[Tombstone]:
        """What purges have left, oldest first."""
        return purge.tombstones(self.workspace.ledger)

    def backup(self, path: PathLike | None = None) -> Path:
        """Copy the ledger to a file or into a folder, by default the home's backups. Gives the file.

        Other processes may go on working meanwhile. What is flagged is left out.
        """
        return safekeeping.backup(self.workspace, path)

    def export_all(self, path: PathLike | None = None) -> int:
        """Write all that is not flagged as JSON Lines, by default to stdout. Gives the number of rows."""
        return safekeeping.export_all(self.workspace, path)

    def restore(self, path: PathLike) -> RestoreReport:
        """Replace every record with those of a backup or a whole export, after backing up the present ones.

        What this home has forgotten stays forgotten.
        """
        return safekeeping.restore_from(self.workspace, path)

    def scan(self) -> list[ScanFinding]:
        """Recheck every stored text against today's rules, leaving out what a person has overridden."""
        return scanning.scan(self.workspace)

    # Files

    def export(
        self, target: Target, *, to: PathLike | None = None, scope: str | None = None, link: bool = True
    ) -> list["Export"]:
        """Write current cores where an assistant reads them, and if `link`, again whenever memory changes.

        `target` is copilot, claude, cursor, agents, or memory for the budgeted files. By default the project,
        global and user scopes each go to the assistant's own place. `to` takes one: by default the project's.
        """
        return files.export(self.workspace, target, to, scope, link)

    def adopt(self, file: PathLike, *, scope: str | None = None, catch_up: bool = False) -> "Adoption":
        """Make each rule of an instruction file, and of those it imports, a core. The file is then kept true in place.

        Adopting changes no byte, unless `catch_up` asks for the rules that a change of branch took out of the file.
        """
        return repository.adopt(self.workspace, file, scope, catch_up)

    def verify(self, *, keep: Sequence[str] = ()) -> "Verification":
        """Check the project's cores against its default branch, and queue what has changed for review.

        `keep` names doubtful cores that are true as they stand. No model is used, and each sleep does the same.
        """
        return repository.verify(self.workspace, keep)

    def share(self, *, stop: bool = False) -> "ShareReport":
        """Write the project's new cores into its repository, and queue what others wrote there. No model is used.

        From then on every change is written, and each sleep reads, until `stop`. Committing stays with the user.
        """
        from . import sharing

        return sharing.share(self.workspace, stop)

    def links(self) -> list[Link]:
        """The places that are kept up to date, in every project."""
        return files.active_links(self.workspace)

    def unlink(self, name: str, *, scope: str | None = None) -> list[Link]:
        """Stop refreshing a link, by its id or path; a target's links in the scopes here; or `all`. The files stay."""
        return files.unlink(self.workspace, name, scope)

    def context(
        self, *, scope: str | None = None, for_text: str | None = None, transcript: PathLike | None = None
    ) -> "Context":
        """The budgeted files and the intents that are due. Its text is the same while memory is.

        With `for_text`, only the few cores that bear on that prompt and are not yet in the log `transcript`.
        """
        from .context import context

        return context(self.workspace, scope, for_text, transcript)

    def pin(self, core_id: str) -> Core:
        """Give a core first claim on its budgeted file, and keep upkeep from rewording it."""
        return files.pin(self.workspace, core_id)

    def unpin(self, core_id: str) -> Core:
        """Let the cores that wait for room in a budgeted file go ahead of this one."""
        return files.unpin(self.workspace, core_id)

    def diff(self, name: str = ALL) -> list["FileDiff"]:
        """The exact change that a pending operation, each of a draft's, or each of `all` would make to its file."""
        return files.diff(self.workspace, name)

    # The archivist

    def learn(
        self,
        log: PathLike | None = None,
        *,
        text: str | None = None,
        scope: str | None = None,
        model: PathLike | None = None,
        progress: Progress | None = None,
    ) -> LearnReport:
        """Write down, as entries, what is worth keeping of the conversation in the file `log`, or in `text`.

        If `log` is a folder, every conversation below it is learnt, and a second call goes on where one stopped.
        Each entry gets the scope that its words suggest, unless `scope` is given. The project is the one that
        the home was opened with, else the one that the log names, else the working directory's.
        """
        return learning.learn(self.workspace, log, text, scope, model, progress)

    def learn_later(self, log: PathLike, *, folder: PathLike = ".") -> None:
        """Have the next sleep learn from a log. Only its path is kept, with the project that `folder` is in."""
        return learning.learn_later(self.workspace, log, folder)

    def skills(self, status: Literal["pending", "approved", "all"] = "pending") -> list[Skill]:
        """The proposed skills, in every scope."""
        return skills.list_skills(self.workspace, status)

    def skill_diff(self, skill_id: str, *, to: PathLike | None = None) -> SkillDiff:
        """The exact change that approving would make. A skill's name will do for its id."""
        return skills.skill_diff(self.workspace, skill_id, to)

    def approve_skill(self, skill_id: str, *, to: PathLike | None = None) -> Skill:
        """Write NAME/SKILL.md in the folder `to`; by default .claude/skills, in the project or the user's home."""
        return skills.approve_skill(self.workspace, skill_id, to)

    def reject_skill(self, skill_id: str) -> str:
        """Throw a skill away, with its file if it has one, and give its id. Its steps are not proposed again."""
        return skills.reject_skill(self.workspace, skill_id)

    # Tuning

    def graph(self) -> Graph:
        """The topic graph of the latest sleep that had entries."""
        return tuning.topic_graph(self.workspace)

    def calls(self, draft_id: str | None = None) -> list[Call]:
        """The model calls of the sleep that made this draft, or of the latest sleep that made any."""
        return tuning.calls(self.workspace, draft_id)

    def stats(self) -> list[Approval]:
        """First-pass approval, by model and prompt version."""
        return tuning.stats(self.workspace)

    def replay(
        self,
        draft_id: str,
        model: PathLike | None = None,
        *,
        prompts: PathLike | None = None,
        progress: Progress | None = None,
    ) -> "Replay":
        """Draft a past sleep or redraft again with this model and these prompts. Memory is not touched."""
        return tuning.replay(self.workspace, draft_id, model, prompts, progress)

    def evaluate(
        self,
        model: PathLike | None = None,
        *,
        prompts: PathLike | None = None,
        on: Literal["scenarios", "realistic", "statements", "tangled", "critiques", "verdicts"] = "scenarios",
        first: int | None = None,
        progress: Progress | None = None,
    ) -> "Evaluation":
        """Score a model and prompts on one of the bundled sets, or on your own past verdicts."""
        return tuning.evaluate(self.workspace, model, prompts, on, first, progress)

    def calibrate(
        self,
        model: PathLike | None = None,
        *,
        sample: int | None = None,
        from_reviews: bool = False,
        progress: Progress | None = None,
    ) -> "Calibration":
        """Measure a model on the labelled set, or `sample` pairs of it, and fit its weights. It resumes if stopped.

        `from_reviews` adds your verdicts, and keeps the result only if it does better on some set aside.
        """
        return tuning.calibrate(self.workspace, model, sample, from_reviews, progress)

    def templates(self, folder: PathLike | None = None) -> list[Template]:
        """The templates in force, or those that this folder would give. A broken one is a PromptError."""
        return prompting.templates(self.workspace, folder)

    def copy_templates(self, folder: PathLike, *names: str) -> list[Path]:
        """Copy bundled templates, by default all, into a folder to edit there. Nothing is overwritten."""
        return prompting.copy_templates(self.workspace, folder, names)

    def adopt_templates(self, folder: PathLike) -> None:
        """Check a folder of templates, and name it in settings.toml for every later sleep."""
        return prompting.adopt_templates(self.workspace, folder)
