"""Looking a core's mentions up in one commit."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from ...records import Core
from ..citations import Citation
from . import values
from .mentions import Mention
from .tree import Tree, Uses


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
        folder = re.split(r"[*?\[{,]", core.paths or "")[0].rpartition("/")[0]
        for path in (f"{folder}/{mention.name}", mention.name):
            if self.tree.has(path):
                return [path]
        # In "client/server" the slash is a word.
        is_surely_a_path = (
            "." in mention.name or mention.literal.endswith("/") or f"`{mention.literal}`" in core.content
        )
        return self.tree.ending_in(mention.name) if is_surely_a_path else []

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
        if mention.kind == "path":
            paths = self.paths(core, mention)
            if len(paths) != 1:
                return None
            return Citation(literal=mention.literal, kind="path", path=paths[0], commit_id=commit)
        task = self.tree.tasks.get(mention.name)
        if task is None:
            return None
        return Citation(literal=mention.literal, kind=mention.kind, path=task.path, line=task.line, commit_id=commit)
