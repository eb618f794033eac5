"""The diary around a fact: who checked it, when, and how that felt."""

import re

from ...base.text import sentences
from ...base.text.terms import content_terms, identifiers, numbers

WORDS = content_terms(
    """fyi btw psa til note noted noting reminder remember remind self record again today yesterday tonight morning
    afternoon evening week just still anyway actually apparently basically finally honestly ok okay oh ugh argh hmm
    yep yes yeah right well sigh heads thing one more time once another quick small important check checked double
    recheck rechecked confirm confirmed confirming verify verified learn learned learnt lesson found find out turn
    turns figured realised realized noticed discovered spent lost wasted hour hours ages whole half day bit bitten
    burned burnt hit ran tripped forgot forget keep mind worth keeping knowing know take away takeaway upshot
    said says told mentioned asked heard according user way hard future reference good news bad mistake sorry
    same before earlier expected usual always looked look saw see tried try gotcha update correction"""
)
"""Words that a statement may lose without losing any of its fact."""

# These carry a fact as often as not, so they alone do not make a clause diary.
_ALSO_IN_FACTS = content_terms(
    "user always before same day week morning evening afternoon hour hours time once record check update "
    "note small quick more one half whole out keep future reference lost bad good try look find hit"
)


def _is_diary(clause: str, *, leading: bool) -> bool:
    terms = content_terms(clause)
    closes = clause.rstrip()[-1] in ",:;.!-–—" or not leading
    return (
        closes
        and terms <= WORDS
        and bool(terms - _ALSO_IN_FACTS)
        and not numbers(clause)
        and not (identifiers(clause) - {"FYI", "TIL", "PSA", "BTW", "OK"})
    )


def trim(text: str) -> str:
    """The text without a list mark, and without opening or closing clauses that are only diary."""
    whole = parts = sentences.clauses(re.sub(r"^[-*•]\s+(?!.*\n)", "", text))
    while len(parts) > 1 and _is_diary(parts[0], leading=True):
        parts = parts[1:]
    for at in range(1, len(parts)):
        if parts[at - 1].rstrip()[-1] in ".!;" and _is_diary("".join(parts[at:]), leading=False):
            parts = parts[:at]
            break
    if parts == whole or len(content_terms("".join(parts))) < 2:
        return "".join(whole)
    return sentences.standalone("".join(parts))
