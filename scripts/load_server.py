"""Many clients at once against `nightcap serve`, with sleeps running beside them. Exits 1 if a write is lost.

The server gets a scratch home and a loopback port, and is killed outright before its ledger is read.
"""

import argparse
import itertools
import json
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

import httpx

from nightcap.api import Nightcap

NIGHTCAP = [sys.executable, "-m", "nightcap.cli"]
SUBJECTS = ("billing", "search", "login", "export", "cache", "queue")


@dataclass
class Tally:
    written: dict[str, str] = field(default_factory=dict)
    statuses: Counter[int] = field(default_factory=Counter)


@contextmanager
def serving(home: Path) -> Iterator[str]:
    environment = os.environ | {"NIGHTCAP_HOME": str(home), "NIGHTCAP_TOKEN": ""}
    command = [*NIGHTCAP, "serve", "--port", "0"]
    with (
        (home / "serve.log").open("wb") as log,
        subprocess.Popen(command, env=environment, cwd=home, stderr=log) as server,
    ):
        try:
            while True:
                said = (home / "serve.log").read_text()
                url = re.search(r"(http://[\d.:]+),", said)
                if url:
                    break
                if server.poll() is not None:
                    sys.exit(said)
                time.sleep(0.05)
            yield url[1]
        finally:
            server.kill()


def _write(web: httpx.Client, way: str, content: str) -> tuple[int, str]:
    if way != "mcp":
        reply = web.post(f"/{way}", json={"content": content, "intent": content})
        return reply.status_code, reply.json().get("id", "")
    call = {"name": "remember", "arguments": {"content": content}}
    reply = web.post("/mcp/", json={"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": call})
    result = reply.json()["result"]
    return (500, "") if result.get("isError") else (reply.status_code, json.loads(result["content"][0]["text"])["id"])


def client(url: str, number: int, requests: int | None, deadline: float) -> Tally:
    chance, tally = random.Random(number), Tally()
    with httpx.Client(base_url=url, timeout=300, trust_env=False) as web:
        for step in itertools.islice(itertools.count(), requests):
            if requests is None and time.monotonic() > deadline:
                break
            subject = chance.choice(SUBJECTS)
            (way,) = chance.choices(("short", "mcp", "near", "search", "list"), (10, 5, 2, 2, 1))
            if way == "search":
                status = web.post("/search", json={"query": subject}).status_code
            elif way == "list":
                status = web.get("/short?limit=10").status_code
            else:
                content = f"The {subject} worker {number} handles shard {step}."
                status, record_id = _write(web, way, content)
                tally.written |= {record_id: content} if status == 200 else {}
            tally.statuses[status] += 1
    return tally


def run(home: Path, clients: int, seconds: float, requests: int | None) -> dict[str, int]:
    sleeps = []
    with serving(home) as url, ThreadPoolExecutor(clients) as pool:
        httpx.get(f"{url}/health", timeout=300, trust_env=False)
        deadline = time.monotonic() + seconds
        running = [pool.submit(client, url, number, requests, deadline) for number in range(clients)]
        while not all(each.done() for each in running):
            night = os.environ | {"NIGHTCAP_HOME": str(home)}
            sleep = [*NIGHTCAP, "sleep", "--model", "none"]
            sleeps.append(subprocess.run(sleep, env=night, cwd=home, capture_output=True, check=False).returncode)
        tallies = [each.result() for each in running]
    with Nightcap(home) as opened:
        stored = {entry.id: entry.content for entry in opened.entries(scope="all", history=True)}
        stored |= {intent.id: intent.content for intent in opened.intents(scope="all")}
    written = {record_id: content for tally in tallies for record_id, content in tally.written.items()}
    statuses = sum((tally.statuses for tally in tallies), Counter[int]())
    return {
        "requests": statuses.total(),
        "writes": len(written),
        "sleeps": len(sleeps),
        "failed": statuses.total() - statuses[200] + sum(code != 0 for code in sleeps),
        "lost": sum(stored.get(record_id) != content for record_id, content in written.items()),
        "unasked": len(stored.keys() - written.keys()),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--clients", type=int, default=16)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--requests", type=int, help="so many for each client, instead of a time")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        counts = run(Path(home), options.clients, options.seconds, options.requests)
    print(json.dumps(counts))
    sys.exit(bool(counts["failed"] or counts["lost"] or counts["unasked"]))


if __name__ == "__main__":
    main()
