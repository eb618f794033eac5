"""The MCP server, the same on stdio and over HTTP."""

import functools
import inspect
import re
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import anyio
from mcp.server.mcpserver import Context, MCPServer
from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
from mcp.server.stdio import stdio_server
from mcp.types import CallToolResult, InputRequiredResult, Tool, ToolAnnotations
from pydantic import ValidationError

from ...api import NightcapError
from ...integrations.clients import activity
from ...integrations.clients.events import INSTRUCTIONS
from ..access import Access
from ..auth import report_fault
from ..seren.rows import Json
from . import opening, roots
from .tool_results import compact
from .tools import GATED, READING, WRITING, Tools

_IN_A_PROJECT = ("recall", "what_do_you_remember", "remember", "remember_for_later", "submit_brief")


def _answering(tool: Callable[..., Json]) -> Callable[..., Any]:
    @functools.wraps(tool)
    def answer(**arguments: Any) -> str:
        return compact(tool(**arguments))

    return answer


def _explained(name: str, error: ToolError) -> str:
    """The SDK's own text for bad arguments quotes them, and its log of a crash quotes the exception."""
    cause = error.__cause__
    if isinstance(cause, NightcapError):
        return str(cause)
    if isinstance(cause, ValidationError):
        return " ".join(f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}." for fault in cause.errors()[:5])
    if isinstance(error, UnexpectedToolError):
        report_fault(f"The tool {name}", cause or error)
        return "The tool failed; the server's log says where."
    return str(error)


class McpServer(MCPServer[None]):
    def __init__(self, access: Access) -> None:
        super().__init__(
            "nightcap", instructions=INSTRUCTIONS, version=version("nightcap"), log_level=None, subscriptions=False
        )
        self._access = access
        tools = Tools(access)
        for name in (*READING, *WRITING, *GATED):
            tool = getattr(tools, name)
            hints = ToolAnnotations(
                read_only_hint=name in READING, destructive_hint=name in GATED, open_world_hint=False
            )
            description = re.sub(r"(?<!\n)\n(?!\n)", " ", inspect.getdoc(tool) or "")
            self.add_tool(_answering(tool), description=description, annotations=hints, structured_output=False)

    async def run_stdio_async(self) -> None:
        onward, relayed = anyio.create_memory_object_stream[opening.Message]()
        async with stdio_server() as (given, answers), given, relayed, anyio.create_task_group() as tasks:
            tasks.start_soon(opening.relay, aiter(given), onward)
            await self._lowlevel_server.run(relayed, answers, self._lowlevel_server.create_initialization_options())

    async def list_tools(self) -> list[Tool]:
        """A client may keep an old list, so each withheld tool also refuses for itself."""
        withheld = () if self._access.may_review else GATED
        return [tool for tool in await super().list_tools() if tool.name not in withheld]

    async def call_tool(
        self, name: str, arguments: dict[str, Any], context: Context[None, Any] | None = None
    ) -> CallToolResult | InputRequiredResult:
        # An editor's configuration can name its project once, as /mcp/?project=NAME.
        request = context.request_context.request if context else None
        project = request.query_params.get("project") if request is not None else None
        project = arguments.get("project") or project
        # Over HTTP, the client's folders may be on another machine.
        is_open_to_roots = request is None and self._access.workspace.project is None
        if context and not project and name in _IN_A_PROJECT and is_open_to_roots:
            project = await roots.open_project(context)
            if isinstance(project, InputRequiredResult):
                return project
        try:
            result = await super().call_tool(name, arguments | {"project": project} if project else arguments, context)
        except ToolError as error:
            raise ToolError(_explained(name, error)) from None
        if context and name in _IN_A_PROJECT:
            self._note_use(context, "recalled" if name in READING else "wrote")
        return result

    def _note_use(self, context: Context[None, Any], act: activity.Act) -> None:
        """Over HTTP, a client of an older protocol names itself only in its header."""
        given, request = context.session.client_params, context.request_context.request
        header = request.headers.get("user-agent", "") if request is not None else ""
        activity.note(self._access.home.home, activity.client_called(given.client_info.name if given else header), act)
