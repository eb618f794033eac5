"""What has become of a citation, and the words that would make its core true again."""

import re
from dataclasses import dataclass, replace

from ...records import Core
from ...store.admission import objections
from ..citations import Citation
from . import mentions, values
from .citing import Lookup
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


def _is_fit_to_repeat(text: str) -> bool:
    """An assistant will read it, and it comes from the repository."""
    return text.isprintable() and not objections(text)


def _in(commit: str | None) -> str:
    return f" in commit {commit[:10]}" if commit else ""


def _gone(citation: Citation, commit: str | None) -> Change:
    doubt = f"`{citation.literal}` was removed from the repository{_in(commit)}."
    is_telling = citation.path != citation.literal.rstrip("/") and _is_fit_to_repeat(citation.place)
    evidence = f"{doubt} It was at {citation.place}." if is_telling else doubt
    # A symbol has more often been renamed, or was only an example, than has taken its rule with it.
    is_named = citation.kind in ("symbol", "constant")
    return Change(doubt=doubt, evidence=evidence, commit=commit, gone=None if is_named else citation.literal)


@dataclass(frozen=True)
class Checker:
    now: Lookup
    history: History

    def _spelt(self, mention: Mention, old: str, new: str) -> str:
        """As short as the core had it, if it has stayed in the same place."""
        left_out = old.removesuffix(mention.name)
        name = new.removeprefix(left_out)
        return mention.literal.replace(mention.name, name, 1)

    def _lost(self, citation: Citation, move: Move | None) -> Change:
        """It is surely gone if history shows it deleted, and nothing of its name is left."""
        commit = move.commit if move else None
        if move and not move.is_scattered and not self.now.tree.ending_in(citation.path.rpartition("/")[2]):
            return _gone(citation, commit)
        doubt = f"`{citation.literal}` was moved or removed{_in(commit)}."
        return Change(doubt=doubt, evidence=doubt, commit=commit)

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
        if not (_PLAIN_PATH.fullmatch(move.path) and _is_fit_to_repeat(move.path)):
            doubt = f"`{citation.literal}` was renamed{_in(move.commit)}."
            return Change(doubt=doubt, evidence=doubt, commit=move.commit)
        doubt = f"`{citation.literal}` was renamed to `{move.path}`{_in(move.commit)}."
        spans = tuple(mentions.path_spans(core.content, mention.literal))
        words = self._spelt(mention, citation.path, move.path)
        return Change(doubt=doubt, evidence=doubt, commit=move.commit, spans=spans, words=words)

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
        if not _is_fit_to_repeat(f"{place}: {now.text}".expandtabs()):
            doubt = f"`{name}` was changed{_in(commit)}."
            return Change(doubt=doubt, evidence=doubt, commit=commit)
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
        if mention.kind == "symbol" and self.now.uses[mention.name].files:
            return self._value(core, citation, citation.value) if citation.value else None
        if mention.name in self.now.tree.tasks or citation.path in self.now.tree.unread:
            return None
        word = mention.name.rpartition(" ")[2]
        return _gone(citation, self.history.last_change(word, citation.path, citation.commit_id))
