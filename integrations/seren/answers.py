"""What the models have already answered about a server's entries, so that chatter is judged once.

The file holds ids, digests of questions, and numbers. An answer goes when any record that it is about does.
"""

import hashlib
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from pydantic import BaseModel, TypeAdapter, ValidationError

from ...base.files import replacing
from ...base.times import now
from ...memory.records import Call, sleeps
from ...memory.store.ledger import Ledger
from .store import Store


class _Answer(BaseModel):
    log_probabilities: list[float]
    by_chat_model: bool
    about: list[str]


_Answers = TypeAdapter(dict[str, _Answer])


def _load(path: Path, ledger: Ledger) -> None:
    # It is only a cache: if it is missing or damaged, the questions are asked again.
    try:
        answers = _Answers.validate_json(path.read_bytes())
    except (FileNotFoundError, ValidationError):
        return
    with ledger.transaction():
        for key, answer in answers.items():
            chances = answer.log_probabilities
            reply = {"text": "", "log_probabilities": chances, "finished": True} if answer.by_chat_model else chances
            blank: dict[str, Any] = dict.fromkeys(("template", "version", "model", "prompt"), "")
            blank |= {"sleep_id": None, "tokens_read": 0, "tokens_written": 0, "seconds": 0}
            call = Call(id=key, reply=json.dumps(reply), created_at=now(), **blank)
            sleeps.record_call(ledger, call, answer.about)


def _save(path: Path, ledger: Ledger, store: Store) -> None:
    kept = {}
    for key, stored, quoted in sleeps.replies(ledger):
        reply = json.loads(stored)
        by_chat_model = isinstance(reply, dict)
        chances = reply["log_probabilities"] if by_chat_model else reply
        others = set(quoted).difference(store.shorts)
        if chances and len(others) < len(quoted) and all(map(store.is_current, others)):
            kept[key] = _Answer(log_probabilities=chances, by_chat_model=by_chat_model, about=quoted)
    if not kept:
        path.unlink(missing_ok=True)
        return
    with replacing(path) as scratch:
        scratch.touch(mode=0o600)
        scratch.write_text(json.dumps(_Answers.dump_python(kept)), encoding="ascii")


@contextmanager
def remembering(home: Path, address: str, ledger: Ledger, store: Store) -> Iterator[None]:
    """Answers are saved however the block ends, so that an interrupted sleep resumes."""
    path = home / "seren" / f"{hashlib.sha256(address.encode()).hexdigest()[:16]}.json"
    _load(path, ledger)
    try:
        yield
    finally:
        _save(path, ledger, store)
