"""A websocket whose messages are JSON. It reads in a thread, so that a busy event loop never shifts a time."""

import asyncio
import json
import threading
from collections.abc import AsyncGenerator, Callable, Mapping
from contextlib import ExitStack, asynccontextmanager, suppress
from socket import SHUT_RDWR
from typing import Any

from websockets.exceptions import ConnectionClosed, WebSocketException
from websockets.sync.client import ClientConnection, connect

from ....models.network import CONNECT_SECONDS

MALFORMED = (ValueError, LookupError, TypeError, AttributeError, RecursionError)
"""What reading a message of the wrong shape raises."""
_SECONDS_TO_CLOSE = 2


class Connection:
    """Any thread may send. What is sent after it has closed is dropped, as its reader reports that."""

    def __init__(self, socket: ClientConnection) -> None:
        self._socket = socket
        self._is_closing = False
        self.last_message: Callable[[], dict[str, Any]] | None = None
        """Sent before we close it."""

    def send(self, message: dict[str, Any]) -> None:
        with suppress(ConnectionClosed):
            self._socket.send(json.dumps(message))

    def read(self, on_message: Callable[[Any], None], on_end: Callable[[Exception], None]) -> None:
        """`on_end` is told why the other side's messages stopped, unless it was we who closed it."""

        def read_all() -> None:
            try:
                while True:
                    on_message(json.loads(self._socket.recv()))
            except Exception as error:
                if not self._is_closing:
                    on_end(error)

        threading.Thread(target=read_all, daemon=True).start()

    def close(self) -> None:
        """A send blocks for ever if the other side has stopped reading, so after a while the line is cut under it."""
        self._is_closing = True
        cutting = threading.Timer(_SECONDS_TO_CLOSE, self._cut)
        cutting.start()
        if self.last_message:
            self.send(self.last_message())
        self._socket.close()
        cutting.cancel()

    def _cut(self) -> None:
        with suppress(OSError):
            self._socket.socket.shutdown(SHUT_RDWR)


@asynccontextmanager
async def connected(
    url: str, headers: Mapping[str, str], max_bytes: int, explain: Callable[[Exception], Exception]
) -> AsyncGenerator[Connection]:
    """`explain` gives the error to raise if it cannot be opened."""
    with ExitStack() as opened:

        def dial() -> ClientConnection:
            socket = connect(
                url,
                additional_headers=headers,
                compression=None,
                ping_interval=None,
                open_timeout=CONNECT_SECONDS,
                close_timeout=1,
                max_size=max_bytes,
            )
            return opened.enter_context(socket)

        try:
            connection = Connection(await asyncio.to_thread(dial))
        except (OSError, WebSocketException) as error:
            raise explain(error) from None
        try:
            yield connection
        finally:
            await asyncio.to_thread(connection.close)
