import re

import pytest
import yaml
from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from nightcap.memory.exporting import formats, markdown

PARTS = ["@x", "@~/a.md", "`", "``", "```", "\n", "\n\n", "\r", " ", "\\", "a", "---", "<!--", "-->", "- ", "#", "~~~"]
AWKWARD = st.lists(st.sampled_from([*PARTS, "\u2028", "_", ".", "\t"]), min_size=1, max_size=14).map("".join)


@settings(max_examples=600)
@given(AWKWARD.filter(str.strip))
@example("a\\@x")
def test_any_memory_is_one_item_with_no_comment_and_no_import(text):
    item = markdown.item(text)
    assert [bool(piece.text) for piece in markdown.pieces(item + "- next\n", inline_paths=True)] == [True, True]
    assert "<!--" not in item and not re.search(r"(?m)^---", item)
    spans = [span for block in MarkdownIt().parse(item) for span in block.children or ()]
    assert not any(re.search(r"(?<!\w)@\S", span.content) for span in spans if span.type == "text")


@given(AWKWARD)
def test_reading_loses_no_character(text):
    assert "".join(piece.raw for piece in markdown.pieces(text, inline_paths=True)) == text


def test_only_a_bare_mention_is_quoted():
    said = "Ask @ana, mail a@b.org, keep `@types/node`."
    assert markdown.item(said) == "- Ask `@ana`, mail a@b.org, keep `@types/node`.\n"


@pytest.mark.parametrize("glob", ['a"\n---\nx: 1', "src/**/*.{ts,tsx}", "a: b #c", "é/\\d'", "a---b"])
@pytest.mark.parametrize("target", ["copilot", "claude", "cursor"])
def test_a_glob_cannot_leave_the_front_matter(target, glob):
    header = formats.front_matter(target, glob)
    _, fields, rest = header.split("---")
    value = yaml.safe_load(fields)[{"copilot": "applyTo", "claude": "paths", "cursor": "globs"}[target]]
    expected = "src/**/*.ts,src/**/*.tsx" if target == "cursor" and "{" in glob else " ".join(glob.split())
    assert (value, rest) == ([expected] if target == "claude" else expected, "\n")
    assert formats.parse(target, "global", header).paths == expected
