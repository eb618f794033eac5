"""Markdown: a note a paragraph, list item or table row, each able to stand alone, under its heading as topic."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from textwrap import indent

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode as Node

from .row import MAX_DEPTH, Malformed, Record

_LISTS, _CODE = ("bullet_list", "ordered_list"), ("fence", "code_block")
# Past this many characters, a list's items are better off as notes of their own.
_TOGETHER = 600
_FRONT_MATTER = re.compile(r"\s*+---[ \t]*\n(?=[\w-]++:)(?:(?:[\w-]++:|[ \t#-]|(?=\n))[^\n]*+\n)*?---[ \t]*(?:\n|$)")
_OWN_MARKER = re.compile(r"<!-- nightcap:(begin|end) ")
_PATHS = re.compile(r"(?m)^(?:applyTo|paths|globs):(.*+(?:\n[ \t]*+- .*+)*+)")
# Under such a heading an item means the opposite of what it says alone.
_CONTRARY = re.compile(
    r"(?i)\W*(?:(?:what|things|patterns|(?:common )?(?:mistakes|pitfalls)) (?:not to \w+|to avoid)|don['’]?ts?|do not"
    r"|never(?: do)?|avoid|forbidden|prohibited|anti-?patterns?|deprecated|out of scope)(?: this| these)?\W*"
)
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
        return "" if _ONLY_A_POINTER.fullmatch(text := _words(node)) else text
    return "\n".join(filter(None, map(_written, node.children)))


def _is_lead_in(text: str) -> bool:
    is_label = bool(re.fullmatch(r"\*\*[^*]{1,80}(?<![.!])\*\*", text))
    return is_label or _bare(text).endswith((":", "："))


def _last_sentence(text: str) -> tuple[str, str]:
    ends = [end.end() for end in re.finditer(r"(?<!\be\.g)(?<!\bi\.e)[.!?]\**\s+(?=[A-Z*`])", text)]
    return (text[: ends[-1]].strip(), text[ends[-1] :]) if ends else ("", text)


def _led(lead: str, text: str) -> str:
    gap = "\n" if text.startswith(("```", "~~~", "1. ")) else " "
    return f"{_bare(lead).rstrip(':：')}:{gap}{text}" if lead else text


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


def _topic(heading: Node) -> str | None:
    text = re.sub(r"\[([^\[\]]*+)\]\([^()]*+\)", r"\1", _bare(_words(heading)).replace("`", ""))
    return re.sub(r"^\d{1,3}(?:\.\d{1,3})*[.)] +", "", text).rstrip(":") or None


def _paths(front_matter: str) -> str | None:
    """Cursor's front matter is not valid YAML, so the one key that matters is read directly."""
    given = _PATHS.search(front_matter)
    lines = given[1].split("\n") if given else []
    globs = ",".join(filter(None, (re.sub(r"^\s*(?:- |\[)|\]\s*$|[\"']", "", line).strip() for line in lines)))
    return None if globs in ("", "**", "**/*") else re.sub(r", +", ",", globs)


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


def read(text: str) -> Iterator[Record]:
    text = text.replace("\u00a0", " ")
    match = _FRONT_MATTER.match(text)
    front = match[0] if match else ""
    sections: list[tuple[str | None, list[Node]]] = [(None, [])]
    for block in _blocks("\n" * front.count("\n") + text[len(front) :]):
        if block.type == "heading":
            sections.append((_topic(block), []))
        else:
            sections[-1][1].append(block)
    paths = _paths(front)
    for topic, blocks in sections:
        for line, content in _Section(topic).read(blocks):
            yield line, {"content": content, "topic": topic, "paths": paths}
