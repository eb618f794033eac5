"""Markdown: a note a paragraph, list item or table row, each able to stand alone, under its heading as topic."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from textwrap import indent

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

from . import front_matter
from .row import FIRST_READ_AS, MAX_DEPTH, UNORDERED, Included, Malformed, Record

_LISTS, _CODE = ("bullet_list", "ordered_list"), ("fence", "code_block")
# Past this many characters, a list's items are better off as notes of their own.
_TOGETHER = 600
_OWN_MARKER = re.compile(r"<!-- nightcap:(begin|end) ")
# Under such a heading an item means the opposite of what it says alone.
_CONTRARY = re.compile(
    r"(?i)\W*(?:(?:what|things|patterns|(?:common )?(?:mistakes|pitfalls)) (?:not to \w+|to avoid)|don['’]?ts?|do not"
    r"|never(?: do)?|avoid|forbidden|prohibited|anti-?patterns?|deprecated|out of scope)(?: this| these)?\W*"
)
REASON = re.compile(r"(?i)[*_]{0,2}(?:why|how to apply|when to apply|reason|rationale)[*_]{0,2}[:：]")
# Claude Code's and Gemini CLI's way to take in another file. A package such as @types/node has no such suffix.
_INCLUDE = re.compile(r"(?im)^[ \t]*+@(\S+\.(?:md|mdc|markdown|txt))[ \t]*+$")
_ONLY_A_POINTER = re.compile(r"\[[^\]]*+\]\(#[^)]*+\)|(?:\[?!\[[^\]]*+\]\([^)]*+\)(?:\]\([^)]*+\))?\s*+)++")


def _line(node: Node) -> int:
    return node.map[0] + 1 if node.map else 1


def _words(node: Node) -> str:
    """A paragraph's, heading's or cell's text on one line."""
    text = node.children[0].content if node.children else ""
    return " ".join(line.strip() for line in _uncommented(text).split("\n")).strip()


def _uncommented(text: str) -> str:
    """A comment is not shown to a reader, so it is no note. One inside backticks is."""
    return re.sub(r"(`[^`]*+`)|<!--(?:(?!<!--).)*?-->", lambda match: match[1] or "", text, flags=re.DOTALL)


def _bare(text: str) -> str:
    return text.replace("**", "").strip()


def _table_rows(table: Node) -> Iterator[tuple[int, str]]:
    head, *rows = (row for part in table.children for row in part.children)
    for row in rows:
        cells = zip(map(_words, head.children), map(_words, row.children), strict=False)
        yield _line(row), "; ".join(f"{_bare(name)}: {cell}" if name else cell for name, cell in cells if cell)


def _written(node: Node) -> str:
    """A block as Markdown again, with its paragraphs unwrapped."""
    if node.type in _CODE:
        fence, code = node.markup or "```", "\n".join(line.rstrip() for line in node.content.rstrip().split("\n"))
        return f"{fence}{node.info.strip()}\n{code}\n{fence}" if code else ""
    if node.type in _LISTS:
        markers = [f"{item.info}. " if item.info else "- " for item in node.children]
        items = zip(markers, map(_written, node.children), strict=True)
        return "\n".join(marker + indent(text, " " * len(marker)).lstrip() for marker, text in items if text)
    if node.type == "table":
        return "\n".join(text for _, text in _table_rows(node))
    if node.type == "html_block":
        return " ".join(re.sub(r"</?[A-Za-z][^<>]*+>", " ", _uncommented(node.content)).split())
    if node.type in ("paragraph", "heading"):
        text = _words(node)
        return "" if _ONLY_A_POINTER.fullmatch(text) else text
    return "\n".join(filter(None, map(_written, node.children)))


def _is_lead_in(text: str) -> bool:
    is_label = bool(re.fullmatch(r"\*\*[^*]{1,80}(?<![.!])\*\*", text))
    return is_label or _bare(text).endswith((":", "："))


def _last_sentence(text: str) -> tuple[str, str]:
    """Not `sentences`: a note's id follows from its words, so another cut would import it again, even once purged."""
    ends = [end.end() for end in re.finditer(r"(?<!\be\.g)(?<!\bi\.e)[.!?]\**\s+(?=[A-Z*`])", text)]
    return (text[: ends[-1]].strip(), text[ends[-1] :]) if ends else ("", text)


def _led(lead: str, text: str) -> str:
    gap = "\n" if text.startswith(("```", "~~~", "1. ")) else " "
    return f"{_bare(lead).rstrip(':：')}:{gap}{text}" if lead else text


@dataclass(frozen=True)
class Passage:
    line: int
    content: str
    headings: tuple[str, ...]
    """Those above it, outermost first."""
    first_read_as: str
    """Its words, less the reasons and headings that format 1 did not keep with them."""


def _is_reason(block: Node) -> bool:
    return block.type == "paragraph" and bool(REASON.match(_words(block)))


def _rules(blocks: Sequence[Node]) -> Iterator[tuple[Sequence[Node], bool]]:
    """Runs of blocks, and whether each is one rule with its reasons. A rule starts at the paragraph before them."""
    start = rule = position = 0
    while position < len(blocks):
        if not _is_reason(blocks[position]):
            rule = position if blocks[position].type == "paragraph" else rule
            position += 1
            continue
        position += 1
        while position < len(blocks) and _goes_on(blocks[position - 1], blocks[position]):
            position += 1
        yield blocks[start:rule], False
        yield blocks[rule:position], True
        start = rule = position
    yield blocks[start:], False


def _goes_on(earlier: Node, block: Node) -> bool:
    is_led = earlier.type == "paragraph" and _is_lead_in(_words(earlier))
    return is_led or _is_reason(block) or block.type in _CODE


@dataclass
class _Section:
    """The notes under one heading."""

    topic: str | None
    notes: list[tuple[int, str]] = field(default_factory=list)

    def _add(self, line: int, text: str, lead: str = "") -> None:
        if text:
            self.notes.append((line, _led(lead, text)))

    def _add_items(self, items: Sequence[Node], lead: str) -> None:
        for item in items:
            text, first = _written(item), item.children[:1]
            label = _written(first[0]) if first and first[0].type == "paragraph" else ""
            if len(text) <= _TOGETHER or not any(child.type in _LISTS for child in item.children):
                self._add(_line(item), text, lead)
            elif label and len(label) <= 120:
                self._add_blocks(item.children[1:], _led(lead, label))
            else:
                self._add_blocks(item.children, lead)

    def _add_blocks(self, blocks: Sequence[Node], lead: str) -> None:
        first, previous = len(self.notes), ""
        for block in blocks:
            text = _written(block)
            is_led = previous == "paragraph" and _is_lead_in(self.notes[-1][1])
            if not text:
                continue
            if block.type in _CODE and len(self.notes) == first:
                self._add(_line(block), text, lead or self.topic or "")
            elif (
                block.type in _CODE
                or (is_led and block.type in ("paragraph", "blockquote"))
                or (is_led and block.type == "ordered_list" and len(text) <= 2 * _TOGETHER)
            ):
                line, earlier = self.notes.pop()
                self._add(line, f"{earlier}\n{text}")
            elif block.type in (*_LISTS, "table"):
                self._add_many(block, self._take_lead_in() if is_led else lead)
            elif block.type == "blockquote":
                self._add_blocks(block.children, lead)
            else:
                self._add(_line(block), text, lead)
            previous = block.type

    def _take_lead_in(self) -> str:
        """The sentence that introduces a list moves into each of its items."""
        line, paragraph = self.notes.pop()
        rest, lead = _last_sentence(paragraph)
        self._add(line, rest)
        return lead

    def _add_many(self, block: Node, lead: str) -> None:
        if block.type == "table":
            for line, text in _table_rows(block):
                self._add(line, text, lead)
        else:
            self._add_items(block.children, lead)

    def read(self, blocks: Sequence[Node]) -> list[tuple[int, str]]:
        self._add_blocks(blocks, self.topic if self.topic and _CONTRARY.fullmatch(self.topic) else "")
        return self.notes


def _passages(headings: tuple[str, ...], blocks: Sequence[Node]) -> Iterator[Passage]:
    topic = headings[-1] if headings else None
    for run, is_one_rule in _rules(blocks):
        notes = _Section(topic).read(run)
        if is_one_rule and notes:
            whole = "\n".join(filter(None, map(_written, run)))
            lead = topic if topic and (_CONTRARY.fullmatch(topic) or _is_reason(run[0])) else ""
            yield Passage(_line(run[0]), _led(lead, whole), headings, notes[0][1])
        else:
            yield from (Passage(line, text, headings, text) for line, text in notes)


def _topic(heading: Node) -> str | None:
    text = re.sub(r"\[([^\[\]]*+)\]\([^()]*+\)", r"\1", _bare(_words(heading)).replace("`", ""))
    return re.sub(r"^\d{1,3}(?:\.\d{1,3})*[.)] +", "", text).rstrip(":") or None


def _blocks(text: str) -> list[Node]:
    # Past its own limit the parser drops text silently, so that limit lies beyond ours.
    parser = MarkdownIt("commonmark", {"maxNesting": 2 * MAX_DEPTH + 10}).enable("table").disable(["inline"])
    tokens = parser.parse(text)
    deep = next(
        (token for token in tokens if token.level > 2 * MAX_DEPTH and token.type != "inline" and token.map), None
    )
    if deep:
        raise Malformed((deep.map or [0])[0] + 1, f"It is nested more than {MAX_DEPTH} deep.")
    return _without_our_own(Node(tokens).children)


def _without_our_own(blocks: list[Node]) -> list[Node]:
    """What Nightcap exported must not come back as evidence for itself."""
    kept: list[Node] = []
    begun = None
    for block in blocks:
        edge = _OWN_MARKER.match(block.content) if block.type == "html_block" else None
        if edge and edge[1] == "begin":
            begun = len(kept)
        elif edge and begun is not None:
            logging.getLogger("nightcap").warning("Nightcap's own export, up to line %d, is left out.", _line(block))
            del kept[begun:]
            begun = None
        else:
            kept.append(block)
    return kept


def _take_includes(blocks: Sequence[Node]) -> Iterator[Record]:
    """The lines that only name another file, which are then no longer in their paragraphs."""
    for block in blocks:
        for node in block.walk():
            if node.type == "inline" and node.token:
                yield from ((_line(node), Included(name)) for name in _INCLUDE.findall(node.content))
                node.token.content = _INCLUDE.sub("", node.content).strip()


def cut(body: str) -> tuple[list[Record], list[Passage]]:
    """The files that a text includes, and its own notes."""
    blocks = _blocks(body.replace("\u00a0", " "))
    includes = list(_take_includes(blocks))
    above: dict[str, str] = {}
    sections: list[tuple[tuple[str, ...], list[Node]]] = [((), [])]
    for block in blocks:
        if block.type == "heading":
            above = {level: words for level, words in above.items() if level < block.tag}
            above[block.tag] = _topic(block) or ""
            sections.append((tuple(filter(None, above.values())), []))
        else:
            sections[-1][1].append(block)
    return includes, [passage for headings, section in sections for passage in _passages(headings, section)]


def under(headings: Sequence[str], text: str) -> str:
    """The text after its headings, less one that it starts with already."""
    if headings and text.startswith(f"{headings[-1]}:"):
        headings = headings[:-1]
    return _led(" > ".join(headings), text)


def _from_the_contrary(headings: tuple[str, ...]) -> tuple[str, ...]:
    start = next((place for place, words in enumerate(headings[:-1]) if _CONTRARY.fullmatch(words)), len(headings))
    return headings[start:]


def read(text: str) -> Iterator[Record]:
    front, body = front_matter.split(text.replace("\u00a0", " "))
    includes, passages = cut(body)
    yield from includes
    paths = front_matter.paths(front)
    for passage in passages:
        content = under(_from_the_contrary(passage.headings), passage.content)
        topic = passage.headings[-1] if passage.headings else None
        marks: dict[str | int, object] = {FIRST_READ_AS: passage.first_read_as, UNORDERED: True}
        yield passage.line, {"content": content, "topic": topic, "paths": paths, **marks}
