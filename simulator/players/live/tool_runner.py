"""A speech-to-speech model's tool calls, run in the dialogue's world."""

import asyncio
from collections.abc import Sequence

from ....domains.world import ToolResult
from ..remote.tool_server import ToolSession
from .session import Session, ToolRequest


class ToolRunner:
    """Runs them in order, but none that has been cancelled."""

    def __init__(self, tools: ToolSession) -> None:
        self._tools = tools
        self._loop = asyncio.get_running_loop()
        self._waiting = asyncio.Queue[Sequence[ToolRequest]]()
        self._asked = 0
        self.answered = 0

    @property
    def is_busy(self) -> bool:
        return self.answered < self._asked

    def request(self, requests: Sequence[ToolRequest]) -> None:
        self._asked += 1
        self._loop.call_soon_threadsafe(self._waiting.put_nowait, requests)

    async def serve(self, session: Session) -> None:
        try:
            while True:
                await self._answer(session, await self._waiting.get())
                self.answered += 1
        except Exception as error:
            session.host.receiver.fail(error)

    async def _answer(self, session: Session, requests: Sequence[ToolRequest]) -> None:
        await asyncio.sleep(session.tool_delay)
        results: list[tuple[ToolRequest, ToolResult]] = []
        for request in requests:
            if request.id not in session.cancelled:
                results.append((request, await self._tools.call(request.name, request.arguments)))
        wanted = [(request, result) for request, result in results if request.id not in session.cancelled]
        if wanted:
            session.has_ended_turn = False
            session.has_spoken_since_results = False
            await asyncio.to_thread(session.send_results, wanted)
