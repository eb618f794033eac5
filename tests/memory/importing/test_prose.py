from nightcap.memory.importing import markdown, plain

PAGE = """\
---
description: Rules
applyTo: 'src/**'
---
# Guide

<!-- not for readers -->
- [Build](#build)

## 1. **Build**

The stubs are not
committed. Generate them with:

```sh
# not a heading
make proto
```

Releases are rare. Before one:

- Tag it.
  - Sign the tag.
- Keep `<!-- marks -->`.

To deploy:

1. Build.
2. Push.

| Command | Purpose |
| --- | --- |
| `make` | Build all |

---

Don't
-----

> - Use globals.

## Setup

    make setup
"""


def test_markdown_becomes_notes_that_stand_alone():
    read = list(markdown.read(PAGE))
    assert [(line, note["topic"], note["content"]) for line, note in read] == [
        (12, "Build", "The stubs are not committed. Generate them with:\n```sh\n# not a heading\nmake proto\n```"),
        (20, "Build", "Releases are rare."),
        (22, "Build", "Before one: Tag it.\n- Sign the tag."),
        (24, "Build", "Before one: Keep `<!-- marks -->`."),
        (26, "Build", "To deploy:\n1. Build.\n2. Push."),
        (33, "Build", "Command: `make`; Purpose: Build all"),
        (40, "Don't", "Don't: Use globals."),
        (44, "Setup", "Setup:\n```\nmake setup\n```"),
    ]
    assert {note["paths"] for _, note in read} == {"src/**"}


def test_a_long_nested_item_is_split_under_its_label():
    rule = "Keep it short" + " and plain" * 40
    assert [note["content"] for _, note in markdown.read(f"- Docs\n  - {rule}\n  - {rule}!")] == [
        f"Docs: {rule}",
        f"Docs: {rule}!",
    ]


def test_an_unclosed_comment_hides_nothing_that_is_shown():
    assert [note["content"] for _, note in markdown.read("Comments open with <!-- in HTML.")] == [
        "Comments open with <!-- in HTML."
    ]


def test_nightcaps_own_export_does_not_echo():
    text = "-\u00a0Mine.\n\n<!-- nightcap:begin project -->\n- Ours.\n<!-- nightcap:end project -->\n- Mine too."
    assert [note["content"] for _, note in markdown.read(text)] == ["Mine.", "Mine too."]


def test_plain_text_is_a_note_a_line_unless_wrapped():
    jotted = "the billing tests need the time zone set to UTC or they fail"
    text = f"{jotted}\nuse pnpm\n\n{jotted}\nin the rounding cases.\n§\n- Tabs in\n  Makefiles\n-1 means all"
    assert list(plain.read(text)) == [
        (1, jotted),
        (2, "use pnpm"),
        (4, f"{jotted} in the rounding cases."),
        (7, "Tabs in Makefiles"),
        (9, "-1 means all"),
    ]
