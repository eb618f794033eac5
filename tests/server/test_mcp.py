"""The MCP SDK's own client against the real program, and the tools' finer points in this process."""

import asyncio
import json
import os
import subprocess
import sys
from contextlib import asynccontextmanager
from datetime import timedelta

import httpx2
import pytest
from mcp import Client, StdioServerParameters
from mcp.client.streamable_http import streamable_http_client

from nightcap.api import Nightcap
from nightcap.base.settings import save_setting
from nightcap.base.times import now
from nightcap.server.mcp.tool_results import LONGEST, PAGE
from nightcap.server.mcp.tools import GATED

FACT = "Billing tests need TZ=UTC, as Priya found out on the train."


class Assistant:
    def __init__(self, client):
        self.client = client

    async def __call__(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert not result.is_error, result.content[0].text
        return json.loads(result.content[0].text)

    async def refused(self, tool, **arguments):
        result = await self.client.call_tool(tool, arguments)
        assert result.is_error, result.content[0].text
        return result.content[0].text

    async def tools(self):
        return {tool.name: tool for tool in (await self.client.list_tools()).tools}


@asynccontextmanager
async def over_http(url, token=None, **options):
    headers = {"Authorization": f"Bearer {token}"} if token else {}
    async with (
        httpx2.AsyncClient(headers=headers, timeout=240, trust_env=False) as http,
        Client(streamable_http_client(str(url), http_client=http), **options) as client,
    ):
        yield Assistant(client)


@asynccontextmanager
async def over_stdio(*options):
    arguments = ["-m", "nightcap.cli", "mcp", *options]
    async with Client(StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))) as client:
        yield Assistant(client)


async def whole_day(connection, model):
    """Gives the operation that was redrafted."""
    async with connection as ask:
        note = await ask("remember", content=FACT, topic="billing")
        intent = await ask("remember_for_later", intent="Rotate the signing keys.")
        await ask(
            "submit_brief", summary="Fixed the tests.", promote_hints=["billing"], completed_intents=[intent["id"]]
        )
        with Nightcap() as night:
            await asyncio.to_thread(night.sleep, model)
        (draft,) = (await ask("list_drafts"))["drafts"]
        (operation,) = (await ask("get_draft", draft_id=draft["id"]))["operations"]
        assert operation["sources"][0]["id"] == note["id"] and operation["rationale"]

        critique = "Remove the mention of Priya and the train."
        denial = {"op": operation["index"], "verdict": "deny", "critique": critique}
        assert (await ask("review_draft", draft_id=draft["id"], decisions=[denial]))["denied"] == 1
        queue = await ask("list_drafts")
        while not queue["drafts"]:
            assert "being redrafted now" in queue["redraft"]
            await asyncio.sleep(0.2)
            queue = await ask("list_drafts")
        redraft = await ask("get_draft", draft_id=queue["drafts"][0]["id"])
        (operation,) = redraft["operations"]
        assert redraft["attempt"] > 1 and operation["earlier_attempts"][0]["critique"] == critique

        edit = {"edited_content": "Billing tests need TZ=UTC."} if redraft["terminal"] else {}
        reply = await ask("review_draft", draft_id=redraft["id"], decisions=[{"op": 0, "verdict": "approve", **edit}])
        (hit,) = (await ask("recall", query="billing tests"))["hits"]
        assert (hit["tier"], hit["id"]) == ("long", reply["results"][0]["long_term_id"])
        assert "TZ=UTC" in hit["content"] and "Priya" not in hit["content"]
        assert [found["tier"] for found in (await ask("recall", query="signing keys"))["hits"]] == ["long"]
        assert "no new evidence" in (await ask("remember", content=hit["content"]))["note"]
        return operation


def test_a_whole_day_on_stdio():
    asyncio.run(whole_day(over_stdio("--model", "none"), "none"))


def test_a_whole_day_over_http(program, cli):
    token = cli("token").out.strip()
    with program("--model", "none") as server:
        asyncio.run(whole_day(over_http(f"{server.url}/mcp/", token), "none"))


@pytest.mark.real_model
def test_a_whole_day_with_the_small_model():
    assert "Priya" not in asyncio.run(whole_day(over_stdio("--model", "small"), "small"))["content"]


@pytest.fixture
def session(web):
    """Run a coroutine function with an assistant that is connected to `home`."""

    def run(talk, path="/mcp/", **options):
        async def connected():
            async with over_http(web.base_url.join(path), **options) as ask:
                return await talk(ask)

        return asyncio.run(connected())

    return run


@pytest.mark.parametrize(("path", "mode"), [("/mcp/", "legacy"), ("/mcp", "auto")])
def test_the_tools_have_serens_names_and_arguments(session, path, mode):
    expected = {
        "remember": "content topic keep",
        "recall": "query n_results include_short include_near include_long include_superseded with_surroundings topic",
        "what_do_you_remember": "limit topic",
        "get_memory": "memory_id",
        "get_satellites": "core_id",
        "remember_for_later": "intent trigger_type trigger_value expires_at topic",
        "complete_intent": "intent_id",
        "preserve_memory_verbatim": "short_id",
        "release_memory_verbatim": "short_id keep_pinned",
        "promote_memory_now": "short_id",
        "forget_memory": "long_id reason",
        "undo_restate": "core_id reason",
        "submit_brief": "summary promote_hints noise_hints completed_intents",
        "propose_retirement": "core_id reason",
        "list_drafts": "status limit",
        "get_draft": "draft_id",
        "review_draft": "draft_id decisions note",
    }
    tools, ours = (
        session(Assistant.tools, path, mode=mode),
        ("scope", "project", "start", "replaces", "until", "since", "as_of"),
    )
    assert {n: " ".join(a for a in t.input_schema["properties"] if a not in ours) for n, t in tools.items()} == expected


def test_a_note_can_say_what_it_replaces_and_until_when(session, home):
    core = home.remember("Deploys go out on Tuesdays.", scope="user", paths="ops/**")

    async def talk(ask):
        assert "No core" in await ask.refused("remember", content="Deploys are frozen.", replaces="ffffffff")
        assert "not a time" in await ask.refused("remember", content="Deploys are frozen.", until="soon")
        await ask("remember", content="Deploys are frozen.", replaces=core.id, until="2031-03-01T12:00Z")

    session(talk)
    (entry,) = home.entries()
    assert (entry.replaces_id, entry.scope, entry.paths) == (core.id, "user", "ops/**")
    assert entry.ends_at.isoformat() == "2031-03-01T12:00:00+00:00"


def test_what_came_with_a_prompt_is_no_new_evidence(session, home):
    home.remember(FACT)
    assert FACT in home.context(for_text="Priya asks why billing tests need TZ=UTC.").text
    assert "no new evidence" in session(lambda ask: ask("remember", content=FACT))["note"]


def test_recall_is_narrowed_and_says_what_is_unreviewed(session, home):
    home.add("The cache lives 60 s.", topic="Cache", observed_at=now() - timedelta(days=40))
    home.add("The cache is warm.")

    async def talk(ask):
        assert "not a time" in await ask.refused("recall", query="cache", since="lately")
        return [await ask("recall", query="cache", **only) for only in ({"topic": "cache"}, {"until": "2w"})]

    for found in session(talk):
        assert [(hit["age_days"], hit["unreviewed"]) for hit in found["hits"]] == [(40, True)]


def test_the_life_of_a_note(session, home):
    async def talk(ask):
        note = (await ask("remember", content="Ship only when the canary is green.", topic="123"))["id"]
        assert "not marked verbatim" in await ask.refused("release_memory_verbatim", short_id=note)
        await ask("preserve_memory_verbatim", short_id=note)
        assert home.entries()[0].verbatim
        await ask("release_memory_verbatim", short_id=note)
        assert not home.entries()[0].verbatim and not home.entries()[0].pinned
        intent = (await ask("remember_for_later", intent="Tag the build."))["id"]
        recent = await ask("what_do_you_remember")
        assert ([e["topic"] for e in recent["entries"]], [i["due"] for i in recent["intents"]]) == (["123"], [True])
        await ask("complete_intent", intent_id=intent)
        core = (await ask("promote_memory_now", short_id=note))["long_term_id"]
        assert [found.id for found in home.cores()] == [core] and home.intents() == []
        assert "reason" in await ask.refused("forget_memory", long_id=core, reason=" ")
        await ask("forget_memory", long_id=core, reason="The user asked.")
        assert (await ask("recall", query="canary"))["hits"] == []
        assert "has that id" in await ask.refused("get_memory", memory_id=core)
        assert "n_results" in await ask.refused("recall", query="x", n_results=0)
        assert "cannot be attached" in await ask.refused("remember", content="x", keep=["a.png"])

    session(talk)


def test_undo_restate_puts_the_words_back_and_keeps_the_evidence(session, home):
    core, entry = home.remember("Use pnpm for web."), home.add("Web packages come from pnpm.")
    attach = {
        "kind": "attach",
        "source_ids": [entry.id],
        "target_id": core.id,
        "restated": "Use pnpm for web packages.",
    }
    draft = home.propose([attach])

    async def talk(ask):
        (shown,) = (await ask("get_draft", draft_id=draft.id))["operations"]
        assert shown["target_core"]["content"] == core.content and "replaces" in shown["restate_check"]
        await ask("review_draft", draft_id=draft.id, decisions=[{"op": 0, "verdict": "approve"}])
        around = await ask("get_satellites", core_id=core.id)
        assert (around["earlier_wordings"], around["satellites"][0]["id"]) == ([core.content], entry.id)
        assert (await ask("undo_restate", core_id=core.id, reason="It was narrower."))["content"] == core.content
        assert "no rewording" in await ask.refused("undo_restate", core_id=core.id, reason="Again.")

    session(talk)
    assert len(home.cores()[0].source_ids) == 2


def test_long_results_are_bounded_and_say_so(session, home):
    entry = home.add("A long story. " + "word " * 2000)
    draft = home.propose([{"kind": "new_core", "content": f"Shard {n} is warm."} for n in range(PAGE + 3)])

    async def talk(ask):
        (hit,) = (await ask("recall", query="story"))["hits"]
        assert hit["clipped"] and len(hit["content"]) == LONGEST
        assert (await ask("get_memory", memory_id=hit["id"]))["content"] == entry.content
        first = await ask("get_draft", draft_id=draft.id)
        rest = await ask("get_draft", draft_id=draft.id, start=first["next_start"])
        assert [op["index"] for op in first["operations"] + rest["operations"]] == list(range(PAGE + 3))
        assert "next_start" not in rest

    session(talk)


def test_an_assistant_only_proposes_a_retirement(session, home):
    core = home.remember("Use pnpm.")
    save_setting(home.home, "assistants_review", False)

    async def talk(ask):
        assert "empty" in await ask.refused("propose_retirement", core_id=core.id, reason=" ")
        for _ in range(2):
            await ask("propose_retirement", core_id=core.id, reason="The web app is gone.")

    session(talk)
    (case,) = home.show()
    assert (case.operation.kind, case.operation.rationale, home.cores()) == ("retire", "The web app is gone.", [core])
    home.approve("all")
    assert home.cores() == []


def test_withheld_tools_are_neither_listed_nor_callable(session, home):
    core, entry = home.remember("Use pnpm."), home.add("A note.")
    draft = home.propose([{"kind": "new_core", "content": "Lint runs first."}])
    arguments = {"short_id": entry.id, "long_id": core.id, "core_id": core.id, "reason": "r", "draft_id": draft.id}
    save_setting(home.home, "assistants_review", False)

    async def talk(ask):
        assert not set(GATED) & set(await ask.tools())
        for tool in ("review_draft", "promote_memory_now", "forget_memory", "undo_restate"):
            refusal = await ask.refused(tool, **arguments, decisions=[{"op": 0, "verdict": "approve"}])
            assert "assistants_review" in refusal
        assert (await ask("list_drafts"))["count"] == 1

    session(talk)
    assert home.cores() == [core]


def test_the_url_can_name_the_project(session, home, tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path / "shop"], check=True)

    async def talk(ask):
        await ask("remember", content="The port is 8443.")
        return (await ask("recall", query="port"))["hits"]

    assert [hit["scope"] for hit in session(talk, f"/mcp/?project={tmp_path / 'shop'}")] == ["project:shop"]
    assert home.entries() == []


def test_a_connected_project_gets_its_first_note(home, web, cli, tmp_path, monkeypatch):
    (tmp_path / "kiosk" / ".git").mkdir(parents=True)
    with monkeypatch.context() as patch:
        patch.chdir(tmp_path / "kiosk")
        url = cli("connect", "cursor", "--http", "--port", web.base_url.port).json["mcpServers"]["nightcap"]["url"]

    async def talk():
        async with over_http(url) as ask:
            await ask("remember", content=FACT)
            await ask("list_drafts")

    asyncio.run(talk())
    assert [entry.content for entry in home.entries(scope="project:kiosk")] == [FACT]


def test_a_refusal_by_the_budget_is_in_the_reply_and_its_entries_in_no_log(home, web, caplog):
    home.remember(FACT)
    home.export("memory")
    long = "Deploys wait. " * 156
    draft = home.propose([{"kind": "new_core", "content": long, "source_ids": [home.add(long).id]}])

    async def talk():
        async with over_http(web.base_url.join("/mcp/")) as ask:
            return await ask("review_draft", draft_id=draft.id, decisions=[{"op": 0, "verdict": "approve"}])

    assert FACT in asyncio.run(talk())["budget"]
    logged = "".join(record.getMessage() for record in caplog.records if record.name == "nightcap")
    assert "does not fit" in logged and "Billing" not in logged
