"""What has become of a citation, and the words that would make its core true again."""

import re
from dataclasses import dataclass, replace

from ...records import Core
from ..citations import Citation
from . import mentions, modules, values
from .citing import Lookup, folder_of, is_fit_to_repeat
from .history import History, Move
from .mentions import Mention

_LONGEST_QUOTE = 160
_PLAIN_PATH = re.compile(r"[\w./@+ -]{1,300}")
_PLAIN_VALUE = re.compile(r"[\w./:@+<>=~^,-]{1,200}")


@dataclass(frozen=True, kw_only=True)
class Change:
    doubt: str
    evidence: str
    """The doubt, and the line that shows it."""
    commit: str | None
    gone: str | None = None
    """The literal, if a core that is about nothing else ends with it."""
    spans: tuple[tuple[int, int], ...] = ()
    """What `words` takes the place of in the core. Empty if code cannot tell."""
    words: str = ""


def _in(commit: str | None) -> str:
    return f" in commit {commit[:10]}" if commit else ""


def _question(literal: str, what: str, commit: str | None) -> Change:
    doubt = f"`{literal}` {what}{_in(commit)}."
    return Change(doubt=doubt, evidence=doubt, commit=commit)


def _is_plain(path: str) -> bool:
    return bool(_PLAIN_PATH.fullmatch(path)) and is_fit_to_repeat(path)


def _gone(citation: Citation, commit: str | None) -> Change:
    doubt = f"`{citation.literal}` was removed from the repository{_in(commit)}."
    is_telling = citation.path != citation.literal.rstrip("/") and is_fit_to_repeat(citation.place)
    evidence = f"{doubt} It was at {citation.place}." if is_telling else doubt
    # A symbol has more often been renamed, or was only an example, than has taken its rule with it.
    is_named = citation.kind in ("symbol", "constant")
    return Change(doubt=doubt, evidence=evidence, commit=commit, gone=None if is_named else citation.literal)


@dataclass(frozen=True)
class Checker:
    now: Lookup
    history: History

    def _lost(self, citation: Citation, move: Move | None) -> Change:
        """It is surely gone if history shows it deleted, with nothing in its place and nothing of its name left."""
        if move is None or move.is_scattered or self.now.tree.has_namesake(citation.path):
            return _question(citation.literal, "was moved or removed", move.commit if move else None)
        if self.history.added_beside(citation.path, move.commit, citation.commit_id):
            return _question(citation.literal, "was replaced or removed", move.commit)
        return _gone(citation, move.commit)

    def _path(self, core: Core, mention: Mention, citation: Citation) -> Change | None:
        tree = self.now.tree
        was_whole = citation.path == mention.name and "/" in mention.literal
        if tree.has(citation.path) or tree.is_behind_a_link(citation.path):
            return None
        if not was_whole and self.now.paths(core, mention):
            return None
        move = self.history.move_of(citation.path, citation.commit_id)
        if move is None or move.path is None:
            # A build's output may have left git and still be there for whoever builds.
            is_ignored = tree.repository.ignores(tree.repository.root / citation.path)
            return None if is_ignored else self._lost(citation, move)
        if not _is_plain(move.path):
            return _question(citation.literal, "was renamed", move.commit)
        change = _question(citation.literal, f"was renamed to `{move.path}`", move.commit)
        left_out = citation.path.removesuffix(mention.name)
        # In a list or a drawing of the tree, the lines above a name say where it is.
        if "\n" in core.content and not move.path.startswith(left_out):
            return change
        words = mention.literal.replace(mention.name, move.path.removeprefix(left_out), 1)
        return replace(change, spans=tuple(mentions.path_spans(core.content, mention.literal)), words=words)

    def _module(self, core: Core, citation: Citation) -> Change | None:
        dotted = modules.part_at(citation.literal, citation.path)
        if modules.paths(self.now.tree, dotted):
            return None
        move = self.history.move_of(citation.path, citation.commit_id)
        name = modules.renamed(dotted, citation.path, move.path) if move and move.path else None
        if not (move and name and _is_plain(name)):
            return _question(dotted, "was moved or removed", move.commit if move else None)
        spans = tuple((start, start + len(dotted)) for start, _ in mentions.path_spans(core.content, citation.literal))
        return replace(_question(dotted, f"was renamed to `{name}`", move.commit), spans=spans, words=name)

    def _glob(self, core: Core, citation: Citation) -> Change | None:
        tree, folder = self.now.tree, folder_of(citation.literal)
        if tree.match_of(citation.literal) or tree.repository.ignores(tree.repository.root / citation.path):
            return None
        move = self.history.move_of(folder, citation.commit_id) if folder and not tree.has(folder) else None
        # A folder in the core's words has a citation of its own.
        if move and citation.literal != core.paths and mentions.path_spans(core.content, f"{folder}/"):
            return None
        if move and move.path and _is_plain(move.path):
            return _question(citation.literal, f"matches no file since `{folder}` became `{move.path}`", move.commit)
        return _question(citation.literal, "matches no file any more", None)

    def _task(self, mention: Mention, citation: Citation) -> Change | None:
        tree, word = self.now.tree, mention.name.rpartition(" ")[2]
        if mention.name in tree.tasks or citation.path in tree.unread:
            return None
        commit = self.history.last_change(word, citation.path, citation.commit_id)
        is_another_tools = any(name.rpartition(" ")[2] == word for name in tree.tasks)
        if commit is None or is_another_tools or self.history.added_a_task(commit):
            return _question(citation.literal, "was replaced or removed", commit)
        return _gone(citation, commit)

    def _is_shared(self, core: Core, name: str, span: tuple[int, int]) -> bool:
        """Whether the core states this value for another constant too."""
        stated = core.content[slice(*span)]
        for other in mentions.mentions(core.content):
            if other.kind == "symbol" and other.name != name:
                has_it = any(each.value == stated for each in self.now.uses[other.name].definitions)
                if has_it and span in values.spans(core.content, other.name, stated):
                    return True
        return False

    def _value(self, core: Core, citation: Citation, stated: str) -> Change | None:
        name = citation.literal
        found = self.now.uses[name].definitions
        # A test that still has the old value does not speak for the source.
        found = [each for each in found if each.path == citation.path] or found[:1]
        if not found or any(values.plain(each.value or "") == values.plain(stated) for each in found):
            return None
        now = found[0]
        commit = self.history.last_change(name, citation.path, citation.commit_id)
        place = f"{now.path}:{now.line}"
        if not is_fit_to_repeat(f"{place}: {now.text}".expandtabs()):
            return _question(name, "was changed", commit)
        is_plain = len(found) == 1 and now.value is not None and _PLAIN_VALUE.fullmatch(now.value) is not None
        doubt = f"`{name}` was changed{f' to {now.value}' if is_plain else ''}{_in(commit)}."
        evidence = f"{doubt} {place} reads: {now.text[:_LONGEST_QUOTE]}"
        change = Change(doubt=doubt, evidence=evidence, commit=commit)
        spans = values.spans(core.content, name, stated)
        if not is_plain or len(spans) != 1 or self._is_shared(core, name, spans[0]):
            return change
        return replace(change, spans=tuple(spans), words=values.spelt_like(str(now.value), stated))

    def change(self, core: Core, mention: Mention, citation: Citation) -> Change | None:
        """None if it still holds. A symbol does as long as any code uses it."""
        if mention.kind == "path":
            return self._path(core, mention, citation)
        if mention.kind == "module":
            return self._module(core, citation)
        if mention.kind == "glob":
            return self._glob(core, citation)
        if mention.kind != "symbol":
            return self._task(mention, citation)
        if self.now.uses[mention.name].files:
            return self._value(core, citation, citation.value) if citation.value else None
        if citation.path in self.now.tree.unread:
            return None
        return _gone(citation, self.history.last_change(mention.name, citation.path, citation.commit_id))
