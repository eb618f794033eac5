"""Verifying one project. The repository is read with no lock held, and the ledger is written at the end."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import chain

from ....base.errors import Refused
from ...records import VERIFIED_AT, Core, Draft, Operation, Proposal, cores, drafts
from ...review import verdicts
from ...store import ids
from ...store.ledger import Ledger
from .. import citations
from ..citations import Citation
from ..git import Repository
from . import proposing
from .backdating import backdated
from .changes import Change, Checker
from .citing import Lookup
from .history import History
from .mentions import Mention, mentions
from .tree import Tree


@dataclass(frozen=True, kw_only=True)
class Doubt:
    core: Core
    reason: str
    operation_id: str | None
    """What waits for review. With none, a person has to say what is true."""


@dataclass(frozen=True, kw_only=True)
class Verification:
    """How a project's cores stand against its default branch."""

    scope: str
    branch: str
    commit: str
    cores: int
    cited: int
    """How many of them have citations."""
    draft: Draft | None
    """What this run queued."""
    doubts: tuple[Doubt, ...]
    notices: tuple[str, ...]


@dataclass(frozen=True)
class _Result:
    core: Core
    citations: list[Citation]
    changes: list[Change]


def _key(each: Mention | Citation) -> tuple[str, str]:
    """A symbol may be cited as a constant."""
    return each.literal, "symbol" if each.kind == "constant" else each.kind


def _check(checker: Checker, core: Core, mentioned: Sequence[Mention], earlier: Sequence[Citation]) -> _Result:
    # The first that is given of each is the one that counts.
    before = {_key(each): each for each in reversed(earlier)}
    found: dict[str, Citation] = {}
    changes = []
    for mention in mentioned:
        if mention.literal in found:
            continue
        old = before.get(_key(mention))
        change = checker.change(core, mention, old) if old else None
        if old and change:
            changes.append(change)
            citation: Citation | None = replace(old, doubt=change.doubt)
        else:
            citation = checker.now.cite(core, mention)
            # A symbol that is used but no longer defined is still watched.
            if citation is None and old and mention.kind == "symbol":
                citation = replace(old, doubt=None)
        if citation:
            found[mention.literal] = citation
    return _Result(core, list(found.values()), changes)


def _examine(ledger: Ledger, repository: Repository, commit: str, due: list[Core], new: list[Core]) -> list[_Result]:
    mentioned = {core.id: mentions(core.content, core.paths) for core in due}
    if not any(mentioned.values()):
        return [_Result(core, [], []) for core in due]
    tree = Tree(repository, commit)
    checker = Checker(Lookup.of(tree, chain(*mentioned.values())), History(repository, tree))
    earlier, postponed = backdated(ledger, new, mentioned, checker.now, checker.history)
    earlier = earlier | citations.of_cores(ledger, mentioned)
    waiting = [core for core in due if core.id not in postponed]
    return [_check(checker, core, mentioned[core.id], earlier.get(core.id, [])) for core in waiting]


def _current(ledger: Ledger, scope: str) -> dict[str, Core]:
    return {core.id: core for core in cores.select(ledger, f"{cores.CURRENT} AND scope = ?", scope)}


def _waiting(ledger: Ledger) -> dict[str, Operation]:
    """By target."""
    return {str(each.target_id): each for each in drafts.pending(ledger) if VERIFIED_AT in each.extra}


def _record(ledger: Ledger, scope: str, commit: str, results: list[_Result], sleep_id: str | None) -> Draft | None:
    current = _current(ledger, scope)
    waiting = _waiting(ledger)
    proposals: list[Proposal] = []
    for result in results:
        core = result.core
        # It may have been changed or forgotten while the repository was read.
        if core.id not in current or current[core.id].version != core.version:
            continue
        citations.save(ledger, core, result.citations, commit)
        cited = sum(each.literal != core.paths for each in result.citations)
        wanted = proposing.proposal(ledger, core, result.changes, cited, commit) if result.changes else None
        old = waiting.get(core.id)
        if old and wanted and (old.kind, old.content) == (wanted.kind, wanted.content):
            continue
        if old:
            verdicts.close(ledger, old, "withdrawn", "The repository has changed since.")
        proposals += [wanted] if wanted else []
    if not proposals:
        return None
    # No model redrafts them, and the reviewer may edit them.
    return drafts.submit(ledger, proposals, source=proposing.SOURCE, terminal=True, sleep_id=sleep_id)


def keep(ledger: Ledger, core_id: str) -> None:
    """A person's answer that the core is true as it stands."""
    with ledger.transaction():
        if not citations.dismiss(ledger, core_id):
            raise Refused(f"Core {ids.short(core_id)} is not in doubt.")
        waiting = _waiting(ledger).get(core_id)
        if waiting:
            verdicts.reject(ledger, waiting.id)


def verify(ledger: Ledger, repository: Repository, scope: str, sleep_id: str | None = None) -> Verification:
    branch = repository.default_branch()
    current = _current(ledger, scope)
    checked = citations.checked(ledger, current)
    due = [core for core in current.values() if checked.get(core.id) != (core.version, branch.commit)]
    results = _examine(ledger, repository, branch.commit, due, [core for core in due if core.id not in checked])
    notices = []
    if len(results) < len(due):
        notices.append(f"{len(due) - len(results):,} older cores are left for the next run.")
    if repository.is_shallow():
        notices.append("This is a shallow clone, where a rename may look like a removal; run `git fetch --unshallow`.")
    with ledger.transaction():
        draft = _record(ledger, scope, branch.commit, results, sleep_id) if results else None
        waiting = {core_id: operation.id for core_id, operation in _waiting(ledger).items()}
        doubts = citations.doubts(ledger, current)
        return Verification(
            scope=scope,
            branch=branch.name,
            commit=branch.commit,
            cores=len(current),
            cited=len(citations.of_cores(ledger, current)),
            draft=draft,
            doubts=tuple(
                Doubt(core=core, reason=doubts[core.id], operation_id=waiting.get(core.id))
                for core in current.values()
                if core.id in doubts
            ),
            notices=tuple(notices),
        )
