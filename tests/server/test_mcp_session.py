import asyncio
import json

import anyio
import pytest
from mcp import Client
from mcp.shared.message import SessionMessage
from mcp.types import ErrorData, Implementation, JSONRPCRequest, ListRootsResult, Root

from nightcap.integrations.clients import activity
from nightcap.server.access import Access
from nightcap.server.jobs.background import Background
from nightcap.server.mcp import opening
from nightcap.server.mcp.server import McpServer


def scope_of_a_note(home, mode, roots, **arguments):
    async def listed(context):
        return roots if isinstance(roots, ErrorData) else ListRootsResult(roots=[Root(uri=r.as_uri()) for r in roots])

    async def session():
        server, editor = McpServer(Access(home, Background(home))), Implementation(name="Cursor", version="1")
        async with Client(server, mode=mode, list_roots_callback=listed, client_info=editor) as client:
            written = await client.call_tool("remember", {"content": "Tests need TZ=UTC.", **arguments})
            found = await client.call_tool("get_memory", {"memory_id": json.loads(written.content[0].text)["id"]})
            return json.loads(found.content[0].text)["scope"]

    return asyncio.run(session())


@pytest.mark.parametrize("mode", ["legacy", "auto"])
def test_a_server_started_in_no_project_takes_the_clients(home, tmp_path, mode):
    for name in ("my shop", "other"):
        (tmp_path / name / ".git").mkdir(parents=True)
    roots = [tmp_path, tmp_path / "gone", tmp_path / "my shop"]
    assert scope_of_a_note(home, mode, roots) == "project:my shop"
    assert scope_of_a_note(home, mode, roots, project=str(tmp_path / "other")) == "project:other"
    assert scope_of_a_note(home, mode, []) == "global"
    assert activity.last(home.home, "cursor", "wrote") and not activity.last(home.home, "cursor", "recalled")


def test_a_client_that_fails_to_list_its_roots_is_still_served(home):
    assert scope_of_a_note(home, "legacy", ErrorData(code=-32603, message="No.")) == "global"


@pytest.mark.parametrize(
    ("sent", "passed"),
    [
        (["server/discover", "initialize", "tools/list"], ["initialize", "tools/list"]),
        (["server/discover", "tools/list"], ["server/discover", "tools/list"]),
        (["initialize"], ["initialize"]),
        ([], []),
    ],
)
def test_a_probe_that_the_client_gave_up_on_is_dropped(sent, passed):
    async def messages():
        for number, method in enumerate(sent):
            yield SessionMessage(JSONRPCRequest(jsonrpc="2.0", id=number, method=method))

    async def relayed():
        onward, received = anyio.create_memory_object_stream(10)
        await opening.relay(messages(), onward)
        with received:
            return [each.message.method async for each in received]

    assert asyncio.run(relayed()) == passed
