"""Where a remote agent is, and the key that it takes."""

import asyncio
import ssl
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from ....inputs.errors import InputError
from ....inputs.files import MEGABYTE
from ....inputs.keys import read_key
from ....models.errors import MissingKey
from ....models.network import CONNECT_SECONDS, proxy_for, unreachable
from ....models.roles import Role

AGENT_KEY = "MMTAU_AGENT_KEY"
MQTT_USERNAME = "MMTAU_MQTT_USERNAME"
MAX_MESSAGE_BYTES = MEGABYTE
_SECURE = ("https", "wss", "mqtts")
_PORTS = {"http": 80, "https": 443, "ws": 80, "wss": 443, "mqtt": 1883, "mqtts": 8883}


@dataclass(frozen=True)
class Address:
    """A remote agent's URL, checked and taken apart."""

    url: str
    is_secure: bool
    host: str
    port: int
    path: str
    key: str | None = field(repr=False)

    @classmethod
    def of(cls, role: Role) -> "Address":
        if any(sign in role.reference for sign in "@?"):
            raise InputError(
                "An agent's address holds a login or a query, which would be saved with the run. "
                f"Take it out, and put the key or password in {AGENT_KEY}."
            )
        try:
            parts = urlsplit(role.reference)
            host = parts.hostname or ""
            port = parts.port or _PORTS[parts.scheme]
            host.encode("idna")
        except ValueError:
            parts = urlsplit("")
            host = ""
            port = 0
        if not host:
            raise InputError(f"{role.reference}: write an agent's address as SCHEME://HOST:PORT/PATH.")
        key = read_key(role.key_env or AGENT_KEY)
        if role.key_env and not key:
            raise MissingKey(f"{role.label} needs a key, and {role.key_env} is not set. Set it.")
        return cls(role.reference, parts.scheme in _SECURE, host, port, parts.path.strip("/"), key)

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": f"Bearer {self.key}"} if self.key else {}

    def without_key(self, text: str) -> str:
        return text.replace(self.key, "[key]") if self.key else text

    @property
    def proxy(self) -> str | None:
        """Only a secure address goes through one: a plain one is an agent close by."""
        return proxy_for(self.url) if self.is_secure else None

    async def check_listening(self) -> None:
        """Raises InputError unless something listens there, with a trusted certificate if it needs one."""
        if self.proxy:
            return  # only the protocol's own client can go through it
        tls = ssl.create_default_context() if self.is_secure else None
        try:
            connecting = asyncio.open_connection(self.host, self.port, ssl=tls)
            _, writer = await asyncio.wait_for(connecting, CONNECT_SECONDS)
        except ssl.SSLError as error:
            raise InputError(str(unreachable(self.url, error, None))) from None
        except OSError as error:
            reason = error.strerror or "no answer"
            raise InputError(f"Nothing listens at {self.url} ({reason}). Start the agent, or correct that.") from None
        writer.close()
