"""The worlds' tools over MCP. Each dialogue has a token, which reaches only that dialogue's world."""

import asyncio
import secrets
import socket
from collections.abc import AsyncGenerator, Callable
from contextlib import asynccontextmanager, nullcontext
from dataclasses import dataclass
from typing import Any

from ....domains.tools import BackendDown
from ....domains.world import ToolResult
from ....inputs.errors import InputError
from ...dialogue.seats import AgentSeat, DialogueOver
from .address import MAX_MESSAGE_BYTES


@dataclass
class ToolSession:
    """A remote agent's way into one dialogue's tools."""

    url: str
    token: str
    seat: AgentSeat
    calls: int = 0
    on_ending: Callable[[Exception], None] | None = None
    _ending: Exception | None = None

    async def call(self, name: str, arguments: Any) -> ToolResult:
        self.calls += 1
        try:
            return await self.seat.acall(name, arguments)
        except (DialogueOver, BackendDown) as ending:
            self._ending = self._ending or ending
            if self.on_ending:
                self.on_ending(ending)
            return ToolResult("Error: this dialogue is over.", error=True)

    def raise_if_over(self) -> None:
        """A call that ends the dialogue arrives in the server's task, and must end it in the dialogue's."""
        if self._ending:
            raise self._ending


class ToolServer:
    """It starts with its first session. `at` is `HOST` or `HOST:PORT`, as the agent can reach this machine."""

    def __init__(self, at: str) -> None:
        self._at = at
        self._sessions: dict[str, ToolSession] = {}
        self._url = ""
        self._running: tuple[Any, asyncio.Task[None]] | None = None

    @asynccontextmanager
    async def session(self, seat: AgentSeat) -> AsyncGenerator[ToolSession]:
        self.start()
        token = secrets.token_urlsafe(24)
        self._sessions[token] = ToolSession(self._url, token, seat)
        try:
            yield self._sessions[token]
        finally:
            del self._sessions[token]

    def start(self) -> None:
        if self._running:
            return
        import uvicorn

        host, _, port = self._at.partition(":")
        try:
            listener = socket.create_server((host, int(port or 0)))
        except (OSError, ValueError, OverflowError) as error:
            raise InputError(f"--tools-at {self._at}: {error}. Give one of this machine's addresses.") from None
        self._url = f"http://{host}:{listener.getsockname()[1]}/mcp"
        options: Any = {"log_config": None, "access_log": False, "ws": "none", "timeout_graceful_shutdown": 1}
        server: Any = uvicorn.Server(uvicorn.Config(self._app(), **options))
        server.capture_signals = nullcontext  # Ctrl-C is the run's
        self._running = server, asyncio.create_task(server.serve([listener]))

    async def close(self) -> None:
        if self._running:
            server, task = self._running
            server.should_exit = True
            await task

    def _session_of(self, request: Any) -> ToolSession | None:
        return self._sessions.get(request.headers.get("authorization", "").rpartition(" ")[2])

    def _app(self) -> Any:
        from mcp import types
        from mcp.server.lowlevel import Server
        from mcp.server.transport_security import TransportSecuritySettings
        from starlette.requests import Request
        from starlette.responses import PlainTextResponse

        async def list_tools(context: Any, _: Any) -> types.ListToolsResult:
            session = self._session_of(context.request)
            functions = [tool["function"] for tool in session.seat.tools] if session else []
            return types.ListToolsResult(
                tools=[
                    types.Tool(name=f["name"], description=f["description"], input_schema=f["parameters"])
                    for f in functions
                ]
            )

        async def call_tool(context: Any, call: types.CallToolRequestParams) -> types.CallToolResult:
            session = self._session_of(context.request)
            result = ToolResult("Error: no dialogue.", error=True)
            if session:
                result = await session.call(call.name, call.arguments)
            return types.CallToolResult(content=[types.TextContent(text=result.content)], is_error=result.error)

        tools = Server("mmtau", on_list_tools=list_tools, on_call_tool=call_tool).streamable_http_app(
            json_response=True,
            stateless_http=True,
            max_request_body_size=MAX_MESSAGE_BYTES,
            # No page that is rebound to this address has a token.
            transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
        )

        async def guarded(scope: Any, receive: Any, send: Any) -> None:
            if scope["type"] == "lifespan" or self._session_of(Request(scope)):
                await tools(scope, receive, send)
                return
            refusal = PlainTextResponse("Send the token of a dialogue in progress, as a bearer token.", 401)
            await refusal(scope, receive, send)

        return guarded
