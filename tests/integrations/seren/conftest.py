import time

import httpx
import pytest
from seren_server import require_seren, running_seren

TOKEN = "opens-the-test-server"


class Remote:
    """The real server, as its user and its reviewer see it."""

    def __init__(self, url, http):
        self.url, self.http = url, http

    def get(self, path, **query):
        return self.http.get(path, params=query).raise_for_status().json()

    def post(self, path, **body):
        response = self.http.post(path, json=body)
        assert response.status_code == 200, response.text
        return response.json()

    def rows(self, path, **query):
        return self.get(path, **query)["entries"]

    def texts(self, path, **query):
        return sorted(row["content"] for row in self.rows(path, **query))

    def write(self, content, days_ago=0, **fields):
        return self.post("/short", content=content, ts=time.time() - days_ago * 86_400, **fields)["id"]

    def core(self, content):
        return self.post(f"/short/{self.write(content)}/promote")["long_term_id"]

    def review(self, draft_id, *verdicts):
        """In order: None leaves an operation, True approves it, a dict approves it with edits, a text denies it."""
        decisions = [
            {"op": index, "verdict": "deny", "critique": verdict}
            if isinstance(verdict, str)
            else {"op": index, "verdict": "approve", **({} if verdict is True else verdict)}
            for index, verdict in enumerate(verdicts)
            if verdict is not None
        ]
        return self.post(f"/drafts/{draft_id}/review", decisions=decisions)["results"]

    def pending(self):
        return self.rows("/drafts", status="pending")

    def clear(self):
        """Closed drafts, consumed briefs and tombstones stay, as they do in a store that is in use."""
        for draft in self.pending():
            self.review(draft["id"], *("No." if op["status"] == "pending" else None for op in draft["operations"]))
        for draft in self.rows("/drafts", status="reviewed", limit=100):
            self.post(f"/drafts/{draft['id']}/close")
        for brief in self.rows("/brief"):
            self.post(f"/brief/{brief['id']}/consume")
        for core in self.rows("/long"):
            self.post(f"/long/{core['id']}/purge", reason="The test is over.", purge_backups=False)
        for tier in ("/short", "/near"):
            for row in self.rows(tier):
                self.http.delete(f"{tier}/{row['id']}")


@pytest.fixture(scope="module")
def _server(tmp_path_factory):
    require_seren()
    with (
        running_seren(tmp_path_factory.mktemp("seren"), TOKEN) as url,
        httpx.Client(base_url=url, headers={"Authorization": f"Bearer {TOKEN}"}, trust_env=False, timeout=300) as http,
    ):
        yield Remote(url, http)


@pytest.fixture
def seren(_server, isolated, monkeypatch):
    _server.clear()
    monkeypatch.setenv("NIGHTCAP_SEREN_TOKEN", TOKEN)
    return _server
