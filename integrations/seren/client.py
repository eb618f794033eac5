"""The routes of a SerenMemory server that a consolidator needs."""

import ipaddress
import logging
import os
from contextlib import suppress
from typing import Any, TypeVar
from urllib.parse import quote

import httpx
from pydantic import BaseModel

from ...base.errors import InvalidInput, NightcapError
from .wire import Done, Draft, Listing, Row, Tidied, Tombstone

TOKEN_VARIABLE = "NIGHTCAP_SEREN_TOKEN"
# Seren's lists have a limit but no offset.
_ALL = 1_000_000
_TIMEOUT = httpx.Timeout(300, connect=10)
_log = logging.getLogger("nightcap")

Shape = TypeVar("Shape", bound=BaseModel)


class SerenError(NightcapError):
    """The server cannot be reached, refused a request, or is no SerenMemory."""

    def __init__(self, sentence: str, status: int | None = None) -> None:
        super().__init__(sentence)
        self.status = status


def _address(given: str) -> httpx.URL:
    advice = "Give the Seren server's address like http://127.0.0.1:7420"
    try:
        url = httpx.URL(given.strip() if "://" in given else f"http://{given.strip()}")
    except (httpx.InvalidURL, UnicodeError) as error:
        raise InvalidInput(f"{advice}.") from error
    if url.userinfo or url.query:
        raise InvalidInput(f"{advice}, and its token in the environment variable {TOKEN_VARIABLE}.")
    if url.scheme not in ("http", "https") or not url.host or not 0 < (url.port or 1) < 2**16:
        raise InvalidInput(f"{advice}, not {given!r}.")
    # The addresses that people have at hand are those of the MCP endpoint and the viewer.
    return url.copy_with(path=url.path.rstrip("/").removesuffix("/mcp").removesuffix("/viewer"), fragment=None)


def _is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


def _segment(record_id: str) -> str:
    return quote(record_id, safe="").replace(".", "%2E")


def _reason(response: httpx.Response) -> str:
    with suppress(ValueError, KeyError, TypeError):
        detail = response.json()["detail"]
        if isinstance(detail, str):
            return f"HTTP {response.status_code}: {detail[:200]}"
    return f"HTTP {response.status_code}"


class Seren:
    """Redirects are never followed, so the token and the notes go to the address given and to no other."""

    def __init__(self, address: str) -> None:
        url, token = _address(address), os.environ.get(TOKEN_VARIABLE, "").strip()
        if not (token.isascii() and token.isprintable()):
            raise InvalidInput(f"{TOKEN_VARIABLE} holds a character that a token cannot have.")
        local = _is_loopback(url.host)
        if not local and url.scheme == "http":
            _log.warning("%s is not this machine and not https, so notes and token travel unencrypted.", url.host)
        self.address, self._has_token = str(url).rstrip("/"), bool(token)
        headers = {"Authorization": f"Bearer {token}"} if token else {}
        self._http = httpx.Client(base_url=url, headers=headers, timeout=_TIMEOUT, trust_env=not local)

    def close(self) -> None:
        self._http.close()

    def _ask(self, shape: type[Shape], method: str, path: str, body: object = None, **query: Any) -> Shape:
        server, request = f"The server at {self.address}", f"{method} {path}"
        try:
            response = self._http.request(method, path, json=body, params=query)
        except (httpx.HTTPError, UnicodeError) as error:
            why = str(error) or type(error).__name__
            raise SerenError(f"{server} did not answer ({why}); it is safe to run the command again.") from error
        status = response.status_code
        if status == httpx.codes.UNAUTHORIZED:
            problem = "refused the token in" if self._has_token else "needs a token; put it in"
            raise SerenError(f"{server} {problem} the environment variable {TOKEN_VARIABLE}.", status)
        if response.is_redirect:
            raise SerenError(f"{server} redirects elsewhere, which is not followed; give the final address.", status)
        if not response.is_success:
            raise SerenError(f"{server} refused {request} ({_reason(response)}).", status)
        try:
            return shape.model_validate(response.json())
        except (ValueError, RecursionError) as error:
            raise SerenError(f"{server} did not answer {request} as SerenMemory 5 does.") from error

    def _rows(self, path: str, **query: Any) -> list[Row]:
        return self._ask(Listing[Row], "GET", path, **query).entries

    def shorts(self) -> list[Row]:
        return self._rows("/short", limit=_ALL)

    def aging(self, within_seconds: float) -> list[Row]:
        return self._rows("/short/aging", within_seconds=within_seconds)

    def intents(self) -> list[Row]:
        return self._rows("/near", include_completed=True)

    def longs(self) -> list[Row]:
        return self._rows("/long", include_satellites=True, include_superseded=True)

    def briefs(self) -> list[Row]:
        return self._rows("/brief", limit=_ALL, include_consumed=True)

    def tombstones(self) -> list[Tombstone]:
        return self._ask(Listing[Tombstone], "GET", "/tombstones").entries

    def drafts(self) -> list[Draft]:
        return self._ask(Listing[Draft], "GET", "/drafts", limit=_ALL).entries

    def archived(self, entry_id: str) -> Row | None:
        """An entry that has left short-term, for as long as the server keeps it."""
        try:
            return self._ask(Row, "GET", f"/memory/{_segment(entry_id)}")
        except SerenError as error:
            if error.status != httpx.codes.NOT_FOUND:
                raise
        return None

    def submit(self, draft: dict[str, Any]) -> Draft:
        """The draft that the server holds under this id, which is the first that it was sent."""
        self._ask(Done, "POST", "/drafts", draft)
        return self._ask(Draft, "GET", f"/drafts/{_segment(draft['id'])}")

    def deny(self, draft_id: str, index: int, critique: str) -> bool:
        """False if a reviewer decided it first."""
        decision = {"op": index, "verdict": "deny", "critique": critique}
        try:
            return self._ask(Done, "POST", f"/drafts/{_segment(draft_id)}/review", {"decisions": [decision]}).ok
        except SerenError as error:
            if error.status != httpx.codes.CONFLICT:
                raise
        return False

    def close_draft(self, draft_id: str) -> None:
        self._ask(Done, "POST", f"/drafts/{_segment(draft_id)}/close")

    def consume(self, brief_id: str, draft_id: str | None) -> None:
        self._ask(Done, "POST", f"/brief/{_segment(brief_id)}/consume", {"draft_id": draft_id} if draft_id else {})

    def complete(self, intent_id: str) -> None:
        self._ask(Done, "POST", f"/near/{_segment(intent_id)}/complete")

    def tidy(self, *, purge: bool = False, age_out: bool = False, near: bool = False, sweep: bool = False) -> Tidied:
        """Every step is named, because the server runs those that are not."""
        return self._ask(Tidied, "POST", "/tidy", {"purge": purge, "age_out": age_out, "near": near, "sweep": sweep})
