"""Secrets known by their shape: the token formats of detect-secrets, and some newer ones."""

import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module

from .values import is_literal, is_random

# Importing detect-secrets takes as long as the rest of `add`. So each of its plugins is loaded only when the text
# holds a cue, something that every match of that plugin holds. Only its patterns are used: nothing is verified.
LIBRARY_CUES = {
    "artifactory": r"AKC\w{10}|AP[\dA-F]\w{8}",
    "aws": r"(?:A3T|ABIA|ACCA|AKIA|ASIA)\w{16}|['\"][\w/+]{40}['\"]",
    "azure_storage_key": r"AccountKey=",
    "basic_auth": r"://[^\s:/]++:[^\s:/@]++@",
    "discord": r"\.[\w-]{6}\.[\w-]{27}",
    "github_token": r"gh[pousr]_\w{36}",
    "gitlab_token": r"gl[a-z]{2,5}-[\w-]{20}|GR1348941",
    "jwt": r"eyJ",
    "mailchimp": r"-us\d",
    "npm": r":_authToken=",
    "openai": r"T3BlbkFJ",
    "private_key": r"PRIVATE KEY|PuTTY-User",
    "pypi_token": r"pypi-AgE",
    "sendgrid": r"SG\.",
    "slack": r"(?i:xox.-|hooks\.slack)",
    "square_oauth": r"sq0csp-",
    "stripe": r"k_live_",
    "telegram_token": r"\d:[\w-]{35}",
    "twilio": r"(?:AC|SK)[a-z\d]{32}",
}
# Some of the library's patterns are quadratic, so they see the text through overlapping windows.
_WINDOW, _STEP = 900, 500
_TOKEN_CHARACTERS = re.compile(r"[\w.+/=-]{0,4000}")

_NEWER_FORMATS = (
    r"(?<![\w-])(?:sk-|[sr]k_(?:test|live)_|github_pat_|gh[pousr]_|hf_|npm_|gsk_|xai-|pplx-|r8_|whsec_|xapp-|xoxe[.-]"
    r"|do[opr]_v1_|shp(?:at|ss|ca)_|lin_api_|ntn_|sbp_|sb_secret_|dckr_pat_|hv[sb]\.|glsa_|sntry[su]_|tskey-|nvapi-"
    r"|GOCSPX-|AIza|ya29\.|ATATT|dapi|dp\.(?:pt|st)\.|PMAK-|AGE-SECRET-KEY-)[\w-]{20,400}+"
    r"|BEGIN ENCRYPTED PRIVATE KEY|discord(?:app)?\.com/api/webhooks/\d{1,30}/[\w-]{30,400}+"
    r"|(?<![\w-])(?:key-[0-9a-f]{32}|s\.[A-Za-z\d]{24})(?![\w-])"
    # A line of /etc/shadow or of an htpasswd file.
    r"|(?<=:)\$(?:[156y]|2[aby]|apr1)\$[\w./$]{20,200}+"
)
_BLANKED = r"(?i)x{12}|your[_-]"


@cache
def _plugin(name: str) -> tuple[str, tuple[re.Pattern[str], ...]]:
    module = import_module(f"detect_secrets.plugins.{name}")
    own = (each for each in vars(module).values() if getattr(each, "__module__", None) == module.__name__)
    detector = next(each for each in own if hasattr(each, "denylist"))
    return detector.secret_type, tuple(detector.denylist)


def _is_token(plugin: str, match: re.Match[str]) -> bool:
    """The library's looser patterns also match placeholders, long words and the inside of a hash."""
    if plugin == "basic_auth":
        return is_literal(match[1])
    if plugin in ("artifactory", "jwt"):
        return is_random(match[0]) and (plugin != "jwt" or len(match[0]) > 30)
    if plugin == "twilio":
        return not match.string[match.start() - 1 : match.start()].isalnum()
    return not re.search(_BLANKED, match[0])


def _known_to_the_library(name: str, text: str) -> Iterator[tuple[str, int, int]]:
    kind, patterns = _plugin(name)
    for pattern in patterns:
        for window in range(0, len(text), _STEP):
            for match in pattern.finditer(text, window, window + _WINDOW):
                if match.start() < window + _STEP and _is_token(name, match):
                    rest = _TOKEN_CHARACTERS.match(text, match.end()) if name in ("jwt", "slack") else None
                    end = match.end() + len(rest[0].rstrip(".") if rest else "")
                    yield f"the shape of a secret ({kind})", match.start(), end


def find(text: str) -> Iterator[tuple[str, int, int]]:
    for name, cue in LIBRARY_CUES.items():
        if re.search(cue, text):
            yield from _known_to_the_library(name, text)
    if re.search(r"[\w-]{20}|ENCRYPTED|:\$", text):
        for match in re.finditer(_NEWER_FORMATS, text):
            is_unbroken = match[0][-20:].isalnum() and not match[0].startswith("dapi")
            is_telling = match[0].startswith(("BEGIN", "sk-ant-api", "github_pat_1", "AIzaSy"))
            if is_random(match[0]) or ((is_unbroken or is_telling) and not re.search(_BLANKED, match[0])):
                yield "the shape of a provider's token", *match.span()
