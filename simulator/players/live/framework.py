"""An agent that is built on a voice framework, and runs in this process.

Each call has a thread and an event loop of its own. So the agent and mmtau do not hold each other up, and all the tasks
that the agent started end with the call.
"""

import asyncio
import inspect
import site
import sysconfig
import traceback
from abc import abstractmethod
from collections.abc import AsyncGenerator, Awaitable, Callable
from concurrent.futures import Future
from contextlib import asynccontextmanager, suppress
from contextvars import ContextVar
from copy import deepcopy
from types import FrameType
from typing import Any

from ....domains.world import ToolResult
from ....inputs.crashes import describe_exception, traceback_of
from ....inputs.errors import InputError
from ....inputs.keys import read_key, without_keys
from ....inputs.threads import in_own_thread
from ....inputs.user_code import DEFAULT_SECONDS
from ....models.plain_json import storable
from ...calls.endpoint import Endpoint, Receiver
from ...dialogue.seats import AgentSeat, DialogueOver
from ..player import CallMaker, Player, Setup
from ..remote.tool_server import ToolSession

SECONDS_TO_CLOSE = 5.0
_MOST_IN_AN_ERROR = 300
_LIBRARIES = (sysconfig.get_path("stdlib"), *site.getsitepackages(), site.getusersitepackages())

current_bridge = ContextVar["Bridge | None"]("current_bridge", default=None)
"""A framework has one log for all calls. This tells which call a line of it is about."""


class FrameworkMaker(CallMaker):
    """Loads a user's function once, and has it build an agent for each call."""

    takes_keys = False

    def __init__(self, player: Player, setup: Setup) -> None:
        super().__init__(player, setup)
        role = player.role
        if role.key_env:
            read_key(role.key_env)  # so that no crash shows it
        self._code = role.code()
        if not callable(self._code):
            raise InputError(f"{role.reference}: should be a function of one `call`.")

    @abstractmethod
    async def run_agent(self, bridge: "Bridge") -> None:
        """Runs on the call's own event loop until the agent hangs up. It is cancelled if the call ends first."""

    @asynccontextmanager
    async def dial(self, seat: AgentSeat, receiver: Receiver) -> AsyncGenerator[Endpoint]:
        role = self.player.role
        bridge = Bridge(self._code, deepcopy(role.params), seat, receiver, self.takes_keys)
        running = in_own_thread(lambda: bridge.run(self.run_agent))
        try:
            await bridge.wait_for_answer(role.timeout or DEFAULT_SECONDS)
            yield bridge
        except DialogueOver as over:
            if bridge.last_error and over.ending in ("agent_timeout", "agent_unusable"):
                raise DialogueOver(over.ending, f"{over}. Its last error: {bridge.last_error}") from over
            raise
        finally:
            await _stop(bridge, running)


class Bridge:
    """Joins the call loop to one agent. For the call loop it is the `Endpoint`, and the rest is for the framework."""

    def __init__(
        self, code: Callable[..., Any], params: dict[str, Any], seat: AgentSeat, receiver: Receiver, takes_keys: bool
    ) -> None:
        self._code = code
        self._takes_keys = takes_keys
        self._tools = ToolSession("", "", seat, on_ending=receiver.fail)
        self._dialogues_loop = asyncio.get_running_loop()
        self._answered = asyncio.Event()
        self._task = Future[asyncio.Task[Any]]()
        self._is_stopping = False
        self.receiver = receiver
        self.params = params
        self.policy = seat.policy
        self.schemas: list[dict[str, Any]] = [tool["function"] for tool in seat.tools]
        self.rate = 16_000
        self.frames = asyncio.Queue[bytes]()
        self.keys = asyncio.Queue[str]()
        self.last_error = ""

    def send_frame(self, pcm: bytes) -> None:
        self._on_agents_loop(lambda: self.frames.put_nowait(pcm))

    def press_key(self, key: str) -> bool:
        if self._takes_keys:
            self._on_agents_loop(lambda: self.keys.put_nowait(key))
        return self._takes_keys

    async def wait_for_answer(self, seconds: float) -> None:
        try:
            async with asyncio.timeout(seconds):
                await self._answered.wait()
        except TimeoutError:
            raise DialogueOver("agent_timeout", f"it did not start within {seconds:g} s") from None

    def cancel(self) -> None:
        self._is_stopping = True
        self._task.add_done_callback(lambda task: self._on_agents_loop(task.result().cancel))

    def run(self, run_agent: Callable[["Bridge"], Awaitable[None]]) -> None:
        """Blocks until the agent's event loop has closed."""
        current_bridge.set(self)
        try:
            asyncio.run(self._serve(run_agent))
        except (SystemExit, asyncio.CancelledError) as error:  # an event loop lets these through
            self.crash(error)

    async def build(self, call: object) -> Any:
        """What the user's function returns. Even a plain `def` runs on the loop, which both frameworks need."""
        built = self._code(call)
        return await built if inspect.isawaitable(built) else built

    def answer(self) -> None:
        """Lets the call begin."""
        with suppress(RuntimeError):  # the run is over
            self._dialogues_loop.call_soon_threadsafe(self._answered.set)

    async def call_tool(self, name: str, arguments: Any) -> ToolResult:
        """It runs on the dialogue's loop, where the other events are recorded."""
        result = asyncio.run_coroutine_threadsafe(self._tools.call(name, arguments), self._dialogues_loop)
        return await asyncio.wrap_future(result)

    def note_error(self, message: str, error: BaseException | None) -> None:
        """Frameworks catch every exception and go on. One that came through the user's code is still a crash."""
        if error and any(self._is_users(frame) for frame, _ in traceback.walk_tb(error.__traceback__)):
            self.crash(error)
        self.last_error = storable(without_keys(message))[:_MOST_IN_AN_ERROR]

    def crash(self, error: BaseException) -> None:
        self.fail(DialogueOver("agent_crashed", describe_exception(error), traceback_of(error)))

    def fail(self, over: DialogueOver) -> None:
        if not self._is_stopping:
            self.receiver.fail(over)
        self.answer()

    async def _serve(self, run_agent: Callable[["Bridge"], Awaitable[None]]) -> None:
        task = asyncio.current_task()
        assert task
        task.get_loop().set_exception_handler(self._note_unhandled)
        self._task.set_result(task)
        try:
            await run_agent(self)
        except DialogueOver as over:
            self.fail(over)
        except Exception as error:
            self.crash(error)
        if not self._is_stopping:
            self.receiver.end_call()
        self.answer()

    def _note_unhandled(self, _: asyncio.AbstractEventLoop, context: dict[str, Any]) -> None:
        self.note_error(context["message"], context.get("exception"))

    def _on_agents_loop(self, job: Callable[[], object]) -> None:
        with suppress(RuntimeError):  # the loop has closed
            self._task.result().get_loop().call_soon_threadsafe(job)

    def _is_users(self, frame: FrameType) -> bool:
        """Their function may itself be in an installed package."""
        package = _package_of(frame.f_globals.get("__name__"))
        if package == _package_of(getattr(self._code, "__module__", "")):
            return True
        return package != "mmtau" and not frame.f_code.co_filename.startswith((*_LIBRARIES, "<"))


async def _stop(bridge: Bridge, running: "asyncio.Future[None]") -> None:
    """The first cancellation has the framework close the agent. The second is for one that hangs as it closes."""
    for _ in range(2):
        bridge.cancel()
        done, _ = await asyncio.wait([running], timeout=SECONDS_TO_CLOSE)
        if done:
            return
    running.cancel()


def _package_of(module: object) -> str:
    return str(module).partition(".")[0]
