"""A core's words as lines of an adopted file, laid out like the rule that they replace."""

import difflib
import re
from collections.abc import Iterator

from ...records import Core
from .. import markdown
from ..links import Layout
from ..marks import words_digest
from . import rules
from .rules import Rule

_MOST_WORDS_ALIGNED = 1_000


def wording(core: Core, file_paths: str | None) -> str:
    return core.content if file_paths else markdown.for_paths(core.content, core.paths)


def _gaps(text: str) -> list[str]:
    """The space after each word."""
    return re.split(r"\S+", text)[1:]


def layout_of(core: Core, text: str, rule: Rule) -> Layout | None:
    """How the rule spaces these words, if it has them."""
    body = rule.raw[len(rule.marker) :]
    if body.split() != text.split():
        return None
    pairs = enumerate(zip(_gaps(body), _gaps(text), strict=True))
    gaps = {str(number): gap for number, (gap, plain) in pairs if gap != plain}
    return Layout(core_id=core.id, version=core.version, size=len(text), marker=rule.marker, gaps=gaps)


def as_before(text: str, layout: Layout) -> str:
    pairs = enumerate(zip(text.split(), _gaps(text), strict=True))
    return layout.marker + "".join(word + layout.gaps.get(str(number), gap) for number, (word, gap) in pairs)


def _kept_gaps(text: str, old: Rule) -> dict[int, str]:
    """The old rule's wrapping, wherever the words are still the same."""
    words = text.split()
    gaps = _gaps(text)
    old_words = old.text.split()
    old_gaps = _gaps(old.text)
    written = _gaps(old.raw[len(old.marker) :])
    if len(written) != len(old_words) or max(len(words), len(old_words)) > _MOST_WORDS_ALIGNED:
        return {}
    kept = {}
    for tag, start, end, new_start, new_end in difflib.SequenceMatcher(None, old_words, words).get_opcodes():
        if tag in ("equal", "replace"):
            for here, there in zip(range(new_end - 1, new_start - 1, -1), range(end - 1, start - 1, -1), strict=False):
                if gaps[here] and gaps[here] == old_gaps[there]:
                    kept[here] = written[there]
    return kept


def _laid_out(text: str, marker: str, newline: str, kept: dict[int, str]) -> str:
    indent = " " * len(marker.expandtabs(4))
    parts = [marker]
    for number, (word, gap) in enumerate(zip(text.split(), _gaps(text), strict=True)):
        *ended, last = re.split(r"\r\n|\r|\n", gap)
        parts += [word, kept.get(number) or (newline * len(ended) + indent + last if ended else gap)]
    return "".join(parts) + newline


def _is_one_rule(raw: str, text: str) -> bool:
    """And leaves what follows alone, as an open fence or a heading would not."""
    found = rules.read(f"\n{raw}\nEnd.\n", known={words_digest(markdown.scoped(text)[0])})
    return [bool(rule.text) for rule in found] == [True, True] and found[0].raw == raw


def _candidates(text: str, marker: str, newline: str, old: Rule | None) -> Iterator[str]:
    if old:
        yield _laid_out(text, marker, newline, _kept_gaps(text, old))
    yield _laid_out(text, marker, newline, {})
    yield _laid_out(text, "- ", newline, {})


def lines_for(text: str, marker: str, newline: str, old: Rule | None = None, *, is_mended: bool = False) -> str:
    """No comment or `@` import comes into the file that the old rule did not have, unless `verify` renamed it."""
    text = markdown.inert(text.strip(), old.text if old else "", are_renamed=is_mended)
    if old and old.kind == "row":
        row = " ".join(text.split())
        if not (row.startswith("|") or ("|" in row and not old.text.startswith("|"))):
            row = "| {} |".format(row.replace("|", "\\|"))
        return _laid_out(row, marker, newline, _kept_gaps(row, old))
    for raw in _candidates(text, marker, newline, old):
        if _is_one_rule(raw, text):
            return raw
    return _laid_out("\\" + text, "- ", newline, {})
