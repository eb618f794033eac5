"""Looking a core's mentions up in one commit."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ...records import Core
from ...store.admission import objections
from ..citations import Citation
from . import modules, values
from .mentions import Mention
from .tree import Tree, Uses


def is_fit_to_repeat(text: str) -> bool:
    """An assistant will read it, and it comes from the repository."""
    return text.isprintable() and not objections(text)


def folder_of(glob: str) -> str:
    """The part of it that is spelt out."""
    return re.split(r"[*?\[{,]", glob)[0].rpartition("/")[0].removeprefix("./")


@dataclass(frozen=True)
class Lookup:
    tree: Tree
    uses: Mapping[str, Uses]

    @classmethod
    def of(cls, tree: Tree, mentioned: Iterable[Mention], among: Iterable[str] | None = None) -> "Lookup":
        """`among` are the only files to search for symbols."""
        return cls(tree, tree.uses({mention.name for mention in mentioned if mention.kind == "symbol"}, among))

    def paths(self, core: Core, mention: Mention) -> list[str]:
        """Whatever it may mean: from the folder of the core's glob, from the root, or else anywhere."""
        for path in (f"{folder_of(core.paths or '')}/{mention.name}", mention.name):
            if self.tree.has(path):
                return [path]
        # In "client/server" the slash is a word.
        is_surely_a_path = (
            "." in mention.name or mention.literal.endswith("/") or f"`{mention.literal}`" in core.content
        )
        return self.tree.ending_in(mention.name) if is_surely_a_path else []

    def _places(self, core: Core, mention: Mention) -> list[str]:
        if mention.kind == "module":
            return next(filter(None, (modules.paths(self.tree, part) for part in modules.beginnings(mention.name))), [])
        if mention.kind == "glob":
            match = self.tree.match_of(mention.name)
            return [match] if match and is_fit_to_repeat(match) else []
        return self.paths(core, mention)

    def _symbol(self, core: Core, mention: Mention) -> Citation | None:
        found = self.uses[mention.name].definitions
        if not found:
            return None
        stated = [each for each in found if each.value and values.spans(core.content, mention.name, each.value)]
        first = (stated or found)[0]
        return Citation(
            literal=mention.literal,
            kind="constant" if first.value else "symbol",
            path=first.path,
            line=first.line,
            commit_id=self.tree.commit,
            value=values.as_stated(core.content, mention.name, first.value) if stated and first.value else None,
        )

    def cite(self, core: Core, mention: Mention) -> Citation | None:
        commit = self.tree.commit
        if mention.kind == "symbol":
            return self._symbol(core, mention)
        if mention.kind in ("path", "module", "glob"):
            paths = self._places(core, mention)
            if len(paths) != 1:
                return None
            return Citation(literal=mention.literal, kind=mention.kind, path=paths[0], commit_id=commit)
        task = self.tree.tasks.get(mention.name)
        if task is None:
            return None
        return Citation(literal=mention.literal, kind=mention.kind, path=task.path, line=task.line, commit_id=commit)
