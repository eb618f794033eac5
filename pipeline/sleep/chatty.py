"""Chatty personal messages, where a fact comes wrapped in thanks and requests. These rules know English only."""

import re

from ...base.text import sentences
from ...base.text.terms import numbers

_LEAST_CHARACTERS, _LONG = 90, 200
_ONESELF = re.compile(r"(?i)\b(?:i|my|we|our)\b")
_CHATTING = re.compile(
    r"(?i)\b(?:by the way|btw|speaking of|thanks?|thank you|wondering|advice|tips?|recommend\w*|suggest\w*|ideas?"
    r"|(?:can|could|would|do) you|help(?:ful)?|sounds? (?:great|good)|excited|glad|love)\b"
)
_CODE = re.compile(r"`|\w_\w|[a-z]/[a-z]|\s--?[a-z]|\w\(\)|[a-z]\.(?:py|js|ts|toml|ya?ml|json|md)\b")
_OPENER = re.compile(r"(?i)^(?:(?:oh|and|also|well|actually|anyway|by the way|btw|speaking of [^,]{1,40}),? )+")
_REQUEST = re.compile(
    r"(?i)(?:^|,? (?:and|so|but) |, | - )"
    r"(?:(?:I )?(?:was|am|'m) wondering|I(?:'m| am) (?:looking for|wondering|curious)"
    r"|I(?:'d| would) (?:love|like|appreciate)|I need (?:some )?(?:help|advice)"
    r"|(?:can|could|would|do) you|what|how|any)\b.*"
)
_REACTION = re.compile(r"(?i)thanks?\b|I(?: think I)?'ll |I(?:'m| am) (?:glad|sure)\b|I've heard\b")


def is_chat(text: str) -> bool:
    """Several sentences about oneself that address someone, or run on. A path or a flag makes it a working note."""
    addressed = "?" in text or _CHATTING.search(text)
    runs_on = len(text) >= _LONG and len(_ONESELF.findall(text)) >= 4
    several = len(text) >= _LEAST_CHARACTERS and len(sentences.sentences(text)) > 1
    return several and bool(_ONESELF.search(text)) and bool(addressed or runs_on) and not _CODE.search(text)


def told(message: str) -> list[str]:
    """Its sentences, less "by the way", the requests, and reactions to advice that name no figure."""
    said = (_REQUEST.sub("", _OPENER.sub("", sentence.strip())) for sentence in sentences.sentences(message))
    kept = [text for text in said if text and not text.endswith("?") and (numbers(text) or not _REACTION.match(text))]
    return [f"{sentences.standalone(text)} " for text in kept]
