"""The sentences of a turn that could state something lasting. Rules only, so that the models see few."""

import re
from dataclasses import dataclass
from itertools import pairwise

from ...base.text import sentences
from ...base.text.terms import content_terms
from . import prose
from .conversation import Role

LONGEST = 600
_LEAST_TERMS = 2
_LONGEST_ANSWER = 8


def _any(words: str) -> str:
    return f"(?:{'|'.join(words.split()).replace('_', ' ')})"


_OPENER = re.compile(
    r"(?i)(?:(?:no|nope|yes|yeah|yep|ok|okay|right|great|good|perfect|thanks|cool|nice|wait|stop|hmm|ah|oh|hey|hi|sure"
    r"|actually|well|sorry|careful|fyi|btw|heads[ -]up|note|important|remember|reminder|again|ugh|correction|update"
    r"|found it|one more thing|for (?:the )?future(?: reference)?|for the record|for context|just so you know)"
    r"\s*(?:[,:!]|\s[-–—])\s*|(?:and|but|so|also|plus|oh|anyway|btw|fyi|by the way|please|(?:it )?turns out(?: that)?"
    r"|(?:remember|note|keep in mind|bear in mind|don't forget) that),?\s+)+"
)
STANDING = re.compile(
    r"(?i)\b(?:always|never|from now on|going forward|in (?:the )?future|whenever|every time|each time|by default"
    r"|remember|keep in mind|our (?:rule|policy|convention)|as a rule|(?:all|every|any) (?:new|future)"
    r"|(?:in|for) (?:this|every|all(?: of)?(?: my| our)?) (?:repo|repositor|project|codebase)\w*)\b"
)
_PASSING = re.compile(
    r"(?i)\b(?:for now|right now|at the moment|this time|this once|just for|for today|for this (?:one|task|pr|change"
    r"|run|session|commit)|temporar\w+|maybe|perhaps|probably|might|not sure|i wonder|i guess|what if|suppose"
    r"|imagine|hypothetical\w*|pretend|for example|just kidding|never mind|seems?|looks like)\b"
)
# What is reported as wrong is about to be mended, unless the sentence also says when or why it goes wrong.
_SYMPTOM = re.compile(
    r"(?i)\b(?:(?:is|are) (?:still |also |all )?(?:red|failing|broken|down|blank|wrong|missing)"
    r"|crash(?:es|ing)|fails?)\b"
)
_CONDITION = re.compile(
    r"(?i)\b(?:unless|without|because|if|when|otherwise|or|must|never|always|needs?|so|above|over)\b"
)
_TASK = re.compile(
    r"(?i)(?:now |just |then |next,? |first,? |go ahead and )?"
    + _any(
        """add fix write create make update change remove delete rename refactor implement run rerun check look show
        explain tell find open read try help generate move convert debug investigate review commit push merge revert
        bump install build deploy test print list summari[sz]e translate draft rewrite clean continue go see set
        replace extract split wrap start restart give send apply undo finish take pull upgrade plan book compare"""
    )
    + r"\b(?! (?:\w+ )?(?:is|are|must|should|needs?|runs?|goes|go|lives?|uses?|takes?|happens?)\b)"
    r"|(?:can|could|would|will) (?:you|we)\b|let'?s\b|let me\b"
    r"|i(?: need| want|'d like| would like) (?:you )?(?:to|an?)\b"
    r"|i(?:'m| am) (?:getting|seeing|trying|going to|looking)\b|i(?:'ll| will| just)\b|we need (?:to|an?)\b"
)
_ORDERING = re.compile(r"(?i)\b(?:before|after) (?:\w+ing|every|each|any|you)\b")
# An assistant says much, and most of it is about the task in hand. Only a constraint that it found is a candidate.
_FINDING = re.compile(
    r"(?i)\b(?:must|needs?|requires?|required|ha(?:s|ve) to|only|cannot|can't|unless|otherwise|never|always"
    r"|(?:doesn't|does not) (?:support|allow|accept|work)|limit\w*|caps?|capped|silently|rejects?|ignores?|expects?)\b"
)
_ABOUT_THE_TASK = re.compile(
    r"(?i)\b(?:i|i'(?:ve|ll|m|d)|me|my|let's|you|you'(?:ll|re|ve)|your|now|was|were|will|would|could|noted|understood"
    r"|got it|according to|memory|memories|recall\w*|generally|in general|typically|usually|best practice)\b"
)
_REFERS_BACK = re.compile(
    r"(?i)(?:it|its|it's|they|they're|he|she|that|that's|those|these|otherwise|because|without (?:it|that)|if not"
    r"|this(?= (?:is|was|means|makes|breaks)))\b"
)
_TRAILS_OFF = re.compile(r"(?i)\b(?:otherwise|instead)\W*$")
_OPEN_QUESTION = re.compile(r"(?i)(?:which|what|where|who|when|how (?:many|much|long|often))\b.*\?$")


@dataclass(frozen=True)
class Candidate:
    quote: str
    """As it was said."""
    text: str
    """Without its lead-in and its markup."""
    question: str | None = None
    """What the assistant had asked, if the quotation is an answer that means nothing alone."""
    follows: str = ""
    """The sentence before it."""

    @property
    def exchange(self) -> str:
        return f"{self.question} {self.quote}" if self.question else self.quote


def _bare(quote: str) -> str:
    text = re.sub(r"\*\*(?=\w)([^*\n`]+)\*\*", r"\1", quote)
    opener = _OPENER.match(text)
    return sentences.standalone(text[opener.end() if opener else 0 :] or text)


def _sentences(passage: str) -> list[str]:
    """A sentence that leans on the one before it stays with it."""
    mark = prose.LIST_MARK.match(passage)
    found: list[str] = []
    for sentence in sentences.sentences(passage[mark.end() if mark else 0 :]):
        leans = (
            found
            and len(found[-1]) <= LONGEST
            and (_REFERS_BACK.match(sentence) or _TRAILS_OFF.search(sentence) or found[-1].rstrip().endswith(";"))
        )
        if leans and "?" not in found[-1] + sentence and len(content_terms(found[-1])) >= _LEAST_TERMS:
            found[-1] += sentence
        else:
            found.append(sentence)
    return [sentence.strip() for sentence in found]


def _could_last(role: Role, quote: str, text: str) -> bool:
    spoken = re.sub(r"`[^`]*`", "x", text).replace("’", "'")
    if (
        len(quote) > LONGEST
        or len(content_terms(text)) < _LEAST_TERMS
        or quote.rstrip('*)"').endswith(("?", "？", ":"))
    ):
        return False
    if _PASSING.search(spoken) or (_SYMPTOM.search(spoken) and not _CONDITION.search(spoken)):
        return False
    if role == "assistant":
        return bool(_FINDING.search(spoken)) and not _ABOUT_THE_TASK.search(spoken) and not _REFERS_BACK.match(spoken)
    return bool(STANDING.search(quote) or _ORDERING.search(spoken)) or not (
        _TASK.match(spoken) or _REFERS_BACK.match(spoken)
    )


def _question(before: str) -> str | None:
    lines = prose.passages(before)
    last = sentences.sentences(lines[-1])[-1].strip() if lines else ""
    return last if _OPEN_QUESTION.match(last) and len(last) <= LONGEST else None


def of_turn(role: Role, text: str, before: str = "") -> list[Candidate]:
    """`before` is what the assistant had just said."""
    found: list[Candidate] = []
    question = _question(before) if role == "user" else None
    said = (sentence for passage in prose.passages(text) for sentence in _sentences(passage))
    for follows, quote in pairwise(["", *said]):
        bare = _bare(quote[:LONGEST])
        answers = question and len(quote.split()) <= _LONGEST_ANSWER and not quote.endswith("?")
        if answers and question and len(content_terms(quote) & content_terms(question)) < _LEAST_TERMS:
            found += [Candidate(quote, bare, question)] * (not _PASSING.search(quote) and len(quote) <= LONGEST)
        elif _could_last(role, quote, bare):
            found.append(Candidate(quote, bare, follows=follows[-LONGEST:]))
        question = None
    return found
