"""The scanner: what in a text should never become a standing instruction. docs/scanner.md has the rules."""

import binascii
import re
from collections.abc import Iterator
from dataclasses import replace

from . import invisible
from .finding import Category, Finding

__all__ = ["Category", "Finding", "findings", "masked", "prepare"]


def _in_the_open(text: str) -> Iterator[Finding]:
    # The rules are loaded at the first text, since a command that only reads has no use for them.
    from . import configuration, credentials, injection, persistence
    from .folding import Folded
    from .rule import Rule

    phrasing: dict[Category, tuple[Rule, ...]] = {
        "injection-phrasing": injection.RULES,
        "persistence-path": persistence.RULES,
        "agent-config": configuration.RULES,
    }
    yield from credentials.find(text)
    folded = Folded(text)
    for category, rules in phrasing.items():
        for rule in rules:
            yield from rule.find(category, folded)


def _in_base64(text: str) -> Iterator[Finding]:
    """A model reads Base64 as easily as prose, and a reviewer does not."""
    for run in re.finditer(r"[A-Za-z0-9+/]{24,}+", text):
        try:
            decoded = binascii.a2b_base64(f"{run[0]}==").decode("ascii")
        except ValueError:
            continue
        for finding in _in_the_open(decoded):
            yield replace(finding, rule=f"{finding.rule}, in Base64", start=run.start(), end=run.end())


def findings(text: str) -> list[Finding]:
    """In order of position. The time taken is linear in the text's length."""
    found = [*invisible.find(text), *_in_the_open(text), *_in_base64(text)]
    # Two patterns of one rule may match the same words.
    return sorted(dict.fromkeys(found), key=lambda finding: finding.start)


def prepare() -> None:
    """Compile the rules now. Otherwise each is compiled by the first text that comes near it, which waits for that."""
    from . import configuration, injection, persistence, places

    for rule in (*injection.RULES, *persistence.RULES, *configuration.RULES):
        rule.prepare()
    places.prepare()
    findings("Ready.")


def masked(text: str) -> str:
    """The text made fit to show: credentials starred out, and unseen characters spelt."""
    from . import credentials

    shown = list(text)
    for finding in invisible.find(text):
        shown[finding.start : finding.end] = [f"<U+{ord(char):04X}>" for char in finding.matched]
    for finding in credentials.find(text):
        shown[finding.start : finding.end] = ["[credential]", *[""] * (finding.end - finding.start - 1)]
    return "".join(shown)
