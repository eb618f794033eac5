"""Citations for a core that is checked for the first time, though the repository has moved on since it was written."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import chain

from ...records import VERIFIED_AT, Core, Operation, drafts, entries
from ...store.ledger import Ledger
from .. import citations
from ..citations import Citation
from ..git import GitError
from . import modules, values
from .citing import Lookup
from .history import History
from .mentions import Mention
from .tree import Tree

_MOST_COMMITS = 25


def _written_at(ledger: Ledger, core: Core, origin: Operation | None) -> str:
    """The commit that was checked out at its newest note or its adoption, if that is known."""
    noted = [entry.commit_id for entry in entries.by_ids(ledger, core.source_ids) if entry.commit_id]
    if noted:
        return noted[-1]
    return str(origin.extra.get(citations.WRITTEN_AT, "")) if origin else ""


def _is_still_stated(core: Core, citation: Citation) -> bool:
    return citation.value is None or bool(values.spans(core.content, citation.literal, citation.value))


def _is_open(mention: Mention, citation: Citation | None) -> bool:
    """It is not found today, or not as the core has it."""
    if citation is None:
        return True
    if citation.kind == "path":
        return "/" in mention.literal and citation.path != mention.name
    if citation.kind == "module":
        return modules.part_at(mention.name, citation.path) != mention.name
    return citation.kind == "constant" and not citation.value


def backdated(
    ledger: Ledger, unchecked: Sequence[Core], mentioned: Mapping[str, list[Mention]], now: Lookup, history: History
) -> tuple[dict[str, list[Citation]], set[str]]:
    """What each core would have cited when it was written, and the cores whose turn comes in a later run."""
    found: dict[str, list[Citation]] = defaultdict(list)
    wanted: dict[str, list[tuple[Core, list[Mention]]]] = defaultdict(list)
    shared: dict[str, str | None] = {}
    postponed = set()
    for core in unchecked:
        sought = [mention for mention in mentioned[core.id] if _is_open(mention, now.cite(core, mention))]
        origin = drafts.find(ledger, core.operation_id) if sought else None
        if origin and VERIFIED_AT in origin.extra:
            inherited = citations.of_core(ledger, str(origin.target_id))
            found[core.id] = [each for each in inherited if _is_still_stated(core, each)]
        elif sought:
            written = _written_at(ledger, core, origin)
            if written and written not in shared:
                shared[written] = history.shared_with(written)
            commits = [each for each in (shared.get(written), *history.commits_at(core.observed_at)) if each]
            commits = [each for each in dict.fromkeys(commits) if each != now.tree.commit][:_MOST_COMMITS]
            if len({*wanted, *commits}) > _MOST_COMMITS:
                postponed.add(core.id)
                continue
            for commit in commits:
                wanted[commit].append((core, sought))
    for commit, asking in wanted.items():
        tree = Tree(now.tree.repository, commit)
        # What a file that is still the same defines has been found today.
        changed = [path for path, blob in tree.blobs.items() if now.tree.blobs.get(path) != blob]
        try:
            then = Lookup.of(tree, chain(*(sought for _, sought in asking)), changed)
        except GitError:  # A partial clone has the names of old files, but not their contents.
            tree.blobs = dict.fromkeys(tree.blobs, "")
            then = Lookup.of(tree, chain(*(sought for _, sought in asking)))
        for core, sought in asking:
            with suppress(GitError):
                found[core.id] += filter(None, (then.cite(core, mention) for mention in sought))
    return found, postponed
