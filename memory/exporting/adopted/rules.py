"""An instruction file as rules, each with the lines that are its own."""

import re
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from functools import cache
from itertools import accumulate
from typing import Literal

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

from ....base.errors import InvalidInput
from .. import formats, markdown
from ..markdown import Piece
from ..marks import words_digest

MOST_CHARACTERS = 1_000_000
MOST_RULES = 5_000
BETWEEN_HEADINGS = " > "
_LABEL_WORDS = 5
_LEAD_CHARACTERS = 160
_ITEM_MARKER = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+")
_LINE_MARKER = re.compile(r"\s*(?:•\s+)?")
_OWN_MARKER = re.compile(r"<!-- nightcap:(begin|end) ")
_SENTENCE_ENDS = (".", "!", "?", "。")

Kind = Literal["heading", "item", "paragraph", "row"]


@dataclass(frozen=True, kw_only=True)
class Rule(Piece):
    """`text` has the words of `raw` after `marker`, unwrapped. A heading is one too, with no text."""

    kind: Kind
    start: int
    """In characters."""
    line: int
    marker: str = ""
    headings: str = ""
    lead: str = ""
    """The words that introduce its list or table, with a colon."""


@cache
def _parser() -> MarkdownIt:
    # Past this depth the parser reads no further structure, but the lines still belong to their outermost block.
    return MarkdownIt("commonmark", {"maxNesting": 40}).enable("table").disable(["inline"])


def _span(node: Node) -> range:
    return range(*(node.map or (0, 0)))


def _plain(text: str) -> str:
    return " ".join(text.replace("**", "").split()).rstrip(":：")


def _introduces(text: str) -> bool:
    is_bold = re.fullmatch(r"\*\*[^*]+(?<![.!])\*\*", text) is not None
    return is_bold or text.rstrip("*").endswith((":", "："))


def _wrapped_lines(node: Node) -> Iterator[int]:
    """Those that only go on with the line above. In a quotation each has a marker, and stays a line."""
    if node.type == "paragraph":
        yield from _span(node)[1:]
    elif node.type != "blockquote":
        for child in node.children:
            yield from _wrapped_lines(child)


class _Reader:
    def __init__(self, text: str, start: int, known: Collection[str]) -> None:
        self.lines = markdown.lines(text[start:])
        self.offsets = list(accumulate(map(len, self.lines), initial=start))
        self.lines_above = len(markdown.lines(text[:start].lstrip("\ufeff")))
        self.known = known
        self.headings: dict[str, str] = {}
        self.lead = ""
        self.found: list[Rule] = []

    def _is_known(self, text: str) -> bool:
        return words_digest(markdown.scoped(text)[0]) in self.known

    def _rule(self, kind: Kind, span: range, wrapped: Collection[int] = ()) -> Rule:
        while len(span) > 1 and not self.lines[span[-1]].strip():
            span = span[:-1]
        raw = "".join(self.lines[span.start : span.stop])
        opening = (_ITEM_MARKER if kind == "item" else _LINE_MARKER).match(raw)
        marker = opening[0] if opening else raw
        width = len(marker.expandtabs(4))
        parts = []
        for number in span:
            line = self.lines[number].rstrip()
            indent = len(line) - len(line.lstrip())
            if number in wrapped and number != span.start:
                parts.append(" " + line.lstrip())
            else:
                parts.append("\n" + line[min(indent, width) :])
        text = "".join(parts).strip().removeprefix(marker.strip()).strip()
        headings = BETWEEN_HEADINGS.join(filter(None, self.headings.values()))
        return Rule(
            raw,
            " ".join(text.split()) if kind == "row" else text,
            topic=BETWEEN_HEADINGS.join(filter(None, (headings, self.lead))) or None,
            kind=kind,
            start=self.offsets[span.start],
            line=self.lines_above + span.start + 1,
            marker=marker,
            headings=headings,
            lead=self.lead,
        )

    def _add(self, rule: Rule) -> None:
        only_imports = all(word.startswith("@") for word in rule.text.split())
        if rule.text and (self._is_known(rule.text) or not only_imports):
            self.found.append(rule)

    def _heading(self, node: Node) -> None:
        self.headings = {level: title for level, title in self.headings.items() if level < node.tag}
        self.headings[node.tag] = _plain(markdown.uncommented(node.children[0].content))
        self.lead = ""
        self.found.append(replace(self._rule("heading", _span(node)), text=""))

    def _stands_alone(self, line: str) -> bool:
        return line.endswith(_SENTENCE_ENDS) or line.startswith(("•", "@")) or self._is_known(line)

    def _is_a_rule_a_line(self, span: range) -> bool:
        lines = [self.lines[number].strip() for number in span]
        if len(lines) == 1 or self._is_known(" ".join(lines)):
            return False
        return all(map(self._stands_alone, lines))

    def _paragraph(self, node: Node, code: list[Node]) -> str:
        """Code goes with the paragraph above it. Gives the words, if any, that introduce the next block."""
        span = _span(node)
        wrapped = set(_wrapped_lines(node))
        rule = self._rule("paragraph", span, wrapped)
        is_known = self._is_known(rule.text)
        if code and not is_known:
            self._add(self._rule("paragraph", range(span.start, _span(code[-1]).stop), wrapped))
            code.clear()
        elif self._is_a_rule_a_line(span):
            for number in span:
                self._add(self._rule("paragraph", range(number, number + 1)))
        elif not _introduces(rule.text):
            self._add(rule)
        else:
            if is_known or len(rule.text.split()) > _LABEL_WORDS or "`" in rule.text:
                self._add(rule)
            lead = _plain(rule.text).rpartition(". ")[2]
            return f"{lead}:" if len(lead) <= _LEAD_CHARACTERS else ""
        return ""

    def _table(self, node: Node) -> None:
        head, *body = node.children
        names = " | ".join(_plain(cell.children[0].content) for cell in head.children[0].children)
        self.lead = BETWEEN_HEADINGS.join(filter(None, (self.lead.rstrip(":"), names))) + ":"
        for row in body[0].children if body else ():
            self._add(self._rule("row", _span(row)))

    def _block(self, node: Node, code: list[Node]) -> None:
        lead = ""
        if node.type == "heading":
            self._heading(node)
        elif node.type == "paragraph":
            lead = self._paragraph(node, code)
        elif node.type in ("bullet_list", "ordered_list"):
            for item in node.children:
                self._add(self._rule("item", _span(item), set(_wrapped_lines(item))))
        elif node.type == "table":
            self._table(node)
        elif node.type == "html_block":
            if re.sub(r"<[^<>]*>", "", markdown.uncommented(node.content)).strip():
                self._add(self._rule("paragraph", _span(node)))
        elif node.type != "hr":
            self._add(self._rule("paragraph", _span(node)))
        self.lead = lead
        for rest in code:
            self._add(self._rule("paragraph", _span(rest)))

    def read(self) -> list[Rule]:
        blocks: list[tuple[Node, list[Node]]] = []
        in_own_block = False
        # Text that was pasted from a web page has no-break spaces after its bullets.
        for node in Node(_parser().parse("".join(self.lines).replace("\xa0", " "))).children:
            edge = _OWN_MARKER.match(node.content) if node.type == "html_block" else None
            if edge:
                in_own_block = edge[1] == "begin"
                blocks.append((node, []))
            elif in_own_block:
                continue
            elif node.type == "fence" and blocks and blocks[-1][0].type == "paragraph":
                blocks[-1][1].append(node)
            else:
                blocks.append((node, []))
        if in_own_block:
            raise InvalidInput("a block that Nightcap exported into it has lost its end marker")
        for node, code in blocks:
            self._block(node, code)
        return self.found


def read(text: str, paths: str | None = None, known: Collection[str] = ()) -> list[Rule]:
    """Its rules and headings, in order. Nightcap's own block is left out.

    `paths` is the glob of the whole file. Words whose digest is `known` stay one rule, whatever is beside them.
    """
    if len(text) > MOST_CHARACTERS:
        raise InvalidInput(f"it has over {MOST_CHARACTERS:,} characters")
    found = []
    repeats: Counter[tuple[str, str | None]] = Counter()
    for rule in _Reader(text, formats.heading_matter(text)[0], known).read():
        words, glob = (rule.text, paths) if paths else markdown.scoped(rule.text)
        same = (words_digest(words), glob)
        found.append(replace(rule, text=words, paths=glob, repeat=repeats[same]))
        repeats[same] += 1
    if len(found) > MOST_RULES:
        raise InvalidInput(f"it has over {MOST_RULES:,} rules")
    return found


def prose(text: str) -> str:
    """What is neither code nor a comment."""
    tokens = _parser().parse(text[formats.heading_matter(text)[0] :])
    said = "\n".join(markdown.uncommented(token.content) for token in tokens if token.type == "inline")
    return re.sub(r"(`+)[^`]*\1", " ", said)
