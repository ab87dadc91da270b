"""Keeping other web sites away from the viewer."""

import ipaddress
import socket
from collections.abc import Awaitable, Callable

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

LOOPBACK = "127.0.0.1"
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; form-action 'self'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
Next = Callable[[Request], Awaitable[Response]]


def guard(host: str) -> Callable[[Request, Next], Awaitable[Response]]:
    """Middleware that refuses requests which another web site could have made.

    A foreign Host is a site that has pointed its own name here. A foreign Origin is one that posts a form.
    """
    names = {"localhost", LOOPBACK, "::1", host.lower()}
    on_the_network = host not in ("localhost", LOOPBACK, "::1")
    if on_the_network:
        names.add(socket.gethostname().lower())

    async def check(request: Request, call_next: Next) -> Response:
        address = request.headers.get("host", "").lower()
        origin = request.headers.get("origin")
        name = _without_port(address)
        is_served = name in names or (on_the_network and _is_address(name))
        if not is_served:
            return PlainTextResponse("This Host is not served. Open the address that mmtau printed.", 403)
        needs_own_origin = bool(origin) or request.method not in ("GET", "HEAD")
        if needs_own_origin and origin != f"http://{address}":
            return PlainTextResponse("Requests from other sites are refused.", 403)
        response = await call_next(request)
        response.headers.update(_HEADERS)
        return response

    return check


def _without_port(address: str) -> str:
    if address.startswith("["):  # IPv6
        return address[1:].partition("]")[0]
    return address.partition(":")[0]


def _is_address(name: str) -> bool:
    try:
        return bool(ipaddress.ip_address(name))
    except ValueError:
        return False
