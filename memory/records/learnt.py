"""What the archivist has read, as digests alone. They outlast a purge, so a purged fact is not learnt again."""

import hashlib
import json

from ..store.ledger import Ledger


def digest(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:24]


def has(ledger: Ledger, digested: str) -> bool:
    return bool(ledger.value("SELECT 1 FROM learnt WHERE digest = ?", digested))


def mark(ledger: Ledger, digested: str) -> bool:
    """Whether it was new."""
    return bool(ledger.run("INSERT OR IGNORE INTO learnt VALUES (?)", digested))
