"""A chat as tokens, such that nothing in a message can become a control token."""

import re
from collections.abc import Callable

from ...boundary import Messages

Render = Callable[[Messages], str]
Tokenize = Callable[[str, bool], list[int]]
"""Text, and whether control tokens in it count."""

_SLOT = re.compile("\ue000(\\d+)\ue001")


def chat_tokens(messages: Messages, render: Render, tokenize: Tokenize) -> list[int]:
    texts = [text for _, text in messages]
    pieces = _SLOT.split(render([(role, f"\ue000{i}\ue001") for i, (role, _) in enumerate(messages)]))
    pieces[1::2] = [texts[int(slot)] for slot in pieces[1::2]]
    # In one piece is how the model saw chats in training, so that is preferred where it is safe.
    if all(tokenize(text, True) == tokenize(text, False) for text in texts):
        return tokenize("".join(pieces), True)
    return [token for position, piece in enumerate(pieces) for token in tokenize(piece, position % 2 == 0)]


def without_system_role(messages: Messages) -> Messages:
    """For chat templates that refuse one: the system text opens the first user message."""
    if len(messages) < 2 or messages[0][0] != "system":
        return messages
    return [(messages[1][0], f"{messages[0][1]}\n\n{messages[1][1]}"), *messages[2:]]
