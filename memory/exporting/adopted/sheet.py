"""An adopted file while it is changed: rules come, go and are rewritten, and every other character stays."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from .. import formats, markdown
from ..links import Place
from ..marks import Mark, digest, key
from .rules import Rule

SPARE_HEADING = "Other notes"
"""For a core that fits nowhere. It goes when its last rule does."""


@dataclass(eq=False)
class Part:
    before: str
    """What stands between it and the part above."""
    raw: str
    rule: Rule | None = None
    """As it was read, or None if it is new."""
    mark: Mark | None = None
    headings: str = ""

    @property
    def name(self) -> str:
        if self.mark:
            return self.mark.core_id
        return key(self.rule) if self.rule and self.rule.text else digest(self.raw)

    @property
    def is_heading(self) -> bool:
        return self.mark is None and not (self.rule and self.rule.text)

    @property
    def bullet(self) -> str | None:
        """If it is an item of a plain list, which any rule may join. One that is introduced says something else."""
        if self.rule and (self.rule.kind != "item" or self.rule.lead):
            return None
        found = re.match(r"[ \t]*[-*+][ \t]+", self.raw)
        return found[0] if found else None


def _blank_end(text: str) -> str:
    blank = ""
    for line in reversed(markdown.lines(text)):
        if line.strip() or not line.endswith(("\n", "\r")):
            break
        blank = line + blank
    return blank


class Sheet:
    def __init__(self, text: str, found: Sequence[Rule]) -> None:
        self.newline = formats.newline_of(text)
        self.parts: list[Part] = []
        position = 0
        for rule in found:
            self.parts.append(Part(text[position : rule.start], rule.raw, rule, headings=rule.headings))
            position = rule.start + len(rule.raw)
        # What follows the last rule is kept above a part with no lines.
        self._end = Part(text[position:], "")

    def _after(self, index: int) -> Part:
        return self.parts[index + 1] if index + 1 < len(self.parts) else self._end

    @property
    def text(self) -> str:
        return "".join(part.before + part.raw for part in self.parts) + self._end.before

    def starts(self) -> dict[int, Part]:
        found = {}
        position = 0
        for part in self.parts:
            found[position + len(part.before)] = part
            position += len(part.before) + len(part.raw)
        return found

    def place_of(self, index: int) -> Place:
        """The blank lines above a rule are its own if more follow it."""
        part = self.parts[index]
        below = self._after(index)
        rest = markdown.lines(below.before or below.raw)
        gap = "" if rest and rest[0].strip() else _blank_end(part.before)
        between = part.before.removesuffix(gap)
        above = self.parts[index - 1].name if index else ""
        return Place(above=above, skip=len(between), between=digest(between), gap=gap)

    def remove(self, part: Part) -> None:
        index = self.parts.index(part)
        below = self._after(index)
        below.before = part.before[: self.place_of(index).skip] + below.before
        del self.parts[index]
        above = self.parts[index - 1] if index else None
        is_last = below is self._end or below.is_heading
        if above and is_last and above.raw == f"## {SPARE_HEADING}{self.newline}":
            self.remove(above)

    def put_back(self, part: Part, place: Place) -> bool:
        """False if its surroundings have changed."""
        index = -1
        if place.above:
            named = [i for i, other in enumerate(self.parts) if place.above in self._names(other)]
            if not named:
                return False
            index = named[0]
        below = self._after(index)
        between = below.before[: place.skip]
        if digest(between) != place.between:
            return False
        part.before = between + place.gap
        below.before = below.before[place.skip :]
        part.headings = self.parts[index].headings if index >= 0 else ""
        self.parts.insert(index + 1, part)
        return True

    @staticmethod
    def _names(part: Part) -> Sequence[str]:
        return (part.name, *(part.mark.earlier if part.mark else ()))

    def _spare_section(self) -> Part:
        raw = f"## {SPARE_HEADING}{self.newline}"
        for part in self.parts:
            if part.raw == raw:
                return part
        gap = self.newline if self.text.strip("\ufeff") else ""
        self.parts.append(Part(self._end.before + gap, raw, headings=SPARE_HEADING))
        self._end.before = ""
        return self.parts[-1]

    def open_line(self, headings: str | None) -> tuple[Part, str]:
        """An empty part at the end of that section's list, else of the section, and the marker to start it with."""
        if headings is None:
            has_headings = any(part.is_heading for part in self.parts)
            headings = self._spare_section().headings if has_headings or not self.parts else ""
        section = [part for part in self.parts if part.headings == headings]
        items = [part for part in section if part.bullet]
        last = (items or section)[-1]
        if items:
            is_loose = len(items) > 1 and not last.before.strip()
            gap = last.before if is_loose else ""
            marker = str(last.bullet)
        else:
            gap = self.newline
            marker = "- " if last.is_heading else ""
        index = self.parts.index(last)
        below = self._after(index)
        if not marker and below is not self._end and not below.before:
            marker = "- "
        part = Part(gap, "", headings=headings)
        self.parts.insert(index + 1, part)
        return part, marker
