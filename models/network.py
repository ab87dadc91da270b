"""Why a server could not be reached at all: its certificate, a proxy, or nothing listening."""

import ssl
from collections.abc import Iterator
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from .errors import ServerError

CONNECT_SECONDS = 10


def proxy_for(url: str) -> str | None:
    """The proxy that the environment names for this address, unless NO_PROXY exempts it."""
    parts = urlsplit(url)
    if proxy_bypass(parts.netloc):
        return None
    proxies = getproxies()
    scheme = "https" if parts.scheme in ("https", "wss") else "http"
    proxy = proxies.get(scheme) or proxies.get("all")
    if proxy and "://" not in proxy:
        return f"http://{proxy}"
    return proxy


def unreachable(url: str, error: BaseException, proxy: str | None) -> ServerError:
    """Explains a connection that failed. A proxy's password is in no part of it."""
    causes = list(_causes(error))
    for cause in reversed(causes):
        if isinstance(cause, ssl.SSLCertVerificationError):
            reason = getattr(cause, "verify_message", None) or str(cause)
            fix = "If your own authority signed it, name that authority's certificate in SSL_CERT_FILE."
            message = f"The certificate of {url} is not trusted: {reason.rstrip('.')}."
            return ServerError("server_unreachable", message, cause="bad_certificate", fix=fix)
    said = next((str(cause) for cause in reversed(causes) if str(cause)), type(error).__name__)
    if proxy:
        login, _, host = urlsplit(proxy).netloc.rpartition("@")
        if login:
            said = said.replace(f"{login}@", "")
        fix = "Check the proxy in HTTPS_PROXY or HTTP_PROXY, or name this server in NO_PROXY."
        return ServerError("server_unreachable", f"{url} was not reached through the proxy {host}: {said}", fix=fix)
    fix = "Start the server, or correct its address."
    if any(isinstance(cause, ssl.SSLError) for cause in causes):
        fix = "The secure connection failed. If the server has no TLS, write its address without the s."
    return ServerError("server_unreachable", f"{url} did not answer: {said}", fix=fix)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__
