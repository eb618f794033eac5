"""Making an adopted file say what memory says, a rule at a time."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from ....base.errors import Refused
from ...records import VERIFIED_AT, Core, drafts
from ...store.ledger import Ledger
from .. import markdown
from ..links import FileRecord, Layout
from ..marks import Mark, cut_out, key, words_digest
from . import rules, spelling
from .placing import Sections
from .rules import Rule
from .sheet import Part, Sheet


class Rewriter:
    """Changes `record` as it goes."""

    def __init__(self, ledger: Ledger, text: str, paths: str | None, found: Sequence[Rule], record: FileRecord) -> None:
        self._ledger = ledger
        self._read = text
        self._paths = paths
        self._record = record
        self._sheet = Sheet(text, found)
        self._layouts = {(layout.core_id, layout.size): layout for layout in record.layouts}
        self._written: set[str] = set()
        self.parts = {key(part.rule): part for part in self._sheet.parts if part.rule and part.rule.text}
        """By key, as they were read."""
        for mark in record.marks:
            if mark.key in self.parts:
                self.parts[mark.key].mark = mark

    def note_layouts(self, current: Mapping[str, Core]) -> None:
        """How each rule looks and where it stands, for when it has to be put back."""
        for index, part in enumerate(self._sheet.parts):
            core = current.get(part.mark.core_id) if part.mark else None
            if core and part.rule:
                layout = spelling.layout_of(core, spelling.wording(core, self._paths), part.rule)
                if layout:
                    self._layouts[core.id, layout.size] = replace(layout, place=self._sheet.place_of(index))
        self._record.layouts = list(self._layouts.values())

    def _layout(self, core: Core) -> Layout | None:
        return self._layouts.get((core.id, len(spelling.wording(core, self._paths))))

    def _is_mended(self, core: Core) -> bool:
        """Whether `verify` drafted it, so that its new paths come from git and not from a note."""
        origin = drafts.find(self._ledger, core.operation_id)
        return bool(origin and VERIFIED_AT in origin.extra and origin.content == core.content)

    def _fill(self, part: Part, core: Core, marker: str) -> None:
        text = spelling.wording(core, self._paths)
        if part.rule and part.rule.raw[len(marker) :].split() == text.split():
            part.raw = part.rule.raw
            return
        layout = self._layout(core)
        # A core that was reworded in place may have other words of the same length.
        is_harmless = "\n" not in text and markdown.inert(text) == text
        if layout and (layout.version == core.version or is_harmless):
            part.raw = spelling.as_before(text, layout)
        else:
            part.raw = spelling.lines_for(text, marker, self._sheet.newline, part.rule, is_mended=self._is_mended(core))
        self._written.add(words_digest(core.content))

    def rewrite(self, part: Part, core: Core, mark: Mark) -> None:
        assert part.rule is not None
        self._fill(part, core, part.rule.marker)
        part.mark = mark

    def remove(self, part: Part) -> None:
        self._sheet.remove(part)

    def cut(self, gone: Mark) -> bool:
        """Take a forgotten core's words out of rules that the user has since added to. Gives whether all were found."""
        found: set[object] = set()
        for part in list(self._sheet.parts):
            if part.rule and part.rule.text and not part.mark:
                lines, spans = cut_out(part.rule.text.split("\n"), gone)
                found |= spans
                rest = "\n".join(lines).strip()
                if spans and rest:
                    part.raw = spelling.lines_for(rest, part.rule.marker, self._sheet.newline, part.rule)
                    part.rule = replace(part.rule, text=rest, raw=part.raw)
                elif spans:
                    self.remove(part)
        return len(found) == len({wanted for _, wanted in gone.spans})

    def add(self, arrived: Sequence[tuple[Core, Mark]]) -> None:
        """Each where it once stood, else in the section that it fits."""
        sections = None
        for core, mark in arrived:
            layout = self._layout(core)
            part = Part("", "", mark=mark)
            if layout and layout.place and self._sheet.put_back(part, layout.place):
                self._fill(part, core, layout.marker)
                continue
            sections = sections or Sections(self._texts())
            headings = sections.best_for(core)
            if all(other.headings != headings for other in self._sheet.parts):
                headings = None
            part, marker = self._sheet.open_line(headings)
            part.mark = mark
            part.raw = spelling.lines_for(spelling.wording(core, self._paths), marker, self._sheet.newline)
            self._written.add(words_digest(core.content))

    def _texts(self) -> list[tuple[str, str, str]]:
        return [(part.headings, part.headings, "" if part.is_heading else part.raw) for part in self._sheet.parts]

    def finish(self, current: Mapping[str, Core], known: Collection[str], *, must: bool) -> tuple[str, list[Mark]]:
        """The new text, and a mark for each core in it. Unless it `must` be written, it has to read back as meant."""
        text = self._sheet.text
        parts = self._sheet.starts()
        if text == self._read:
            found = [part.rule for part in self._sheet.parts if part.rule]
        else:
            found = rules.read(text, self._paths, {*known, *self._written})
        marks = []
        for rule in found:
            part = parts.get(rule.start)
            if part and part.mark and rule.text and rule.raw == part.raw:
                core = current.get(part.mark.core_id)
                mark = replace(part.mark, key=key(rule), away=False)
                if core and (part.rule is None or part.raw != part.rule.raw):
                    mark = replace(Mark.of(core, rule, own=mark.own), earlier=mark.earlier)
                marks.append(mark)
        if not must and len(marks) != sum(part.mark is not None for part in self._sheet.parts):
            raise Refused("the change would run into other rules; look for a code block that is left open")
        return text, marks
