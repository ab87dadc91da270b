"""A rate limit: a bucket that holds a minute's worth and refills steadily."""

import math
import threading
import time
from dataclasses import dataclass, field

from .exchange import Refused


@dataclass
class Bucket:
    limit: int
    unit: str = "tokens"
    speed: float = 1
    """How many times faster than real time its clock runs. The waits that it names are real ones."""
    tells: str = "body"
    """Where the wait is named: ms, seconds, body, gemini or nowhere. With `headers`, every reply has the limit."""
    taken: int = 0
    refusals: int = 0
    first_at: float | None = None
    last_at: float = 0
    _used: float = 0
    _lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def a_second(self):
        return self.limit / 60 * self.speed

    @property
    def fewest_seconds(self):
        """The least time in which all that it has let through could have passed."""
        return (self.taken - self.limit) / self.a_second

    def take(self, tokens):
        """The headers of the reply. Raises Refused."""
        wanted = tokens if self.unit == "tokens" else 1
        with self._lock:
            now = time.monotonic()
            self.first_at = self.first_at or now
            self._used = max(0, self._used - (now - self.last_at) * self.a_second)
            self.last_at = now
            if self._used + wanted > self.limit:
                self.refusals += 1
                raise self._refusal(wanted, (self._used + wanted - self.limit) / self.a_second)
            self._used += wanted
            self.taken += wanted
            return self._headers()

    def _headers(self):
        stated = {"limit": self.limit, "remaining": int(self.limit - self._used)}
        stated["reset"] = f"{1000 * self._used / self.a_second:.0f}ms"
        return {f"x-ratelimit-{key}-{self.unit}": stated[key] for key in stated if self.tells == "headers"}

    def _refusal(self, wanted, wait):
        if self.tells == "gemini":
            quota = {"quotaId": "GenerateRequestsPerMinutePerProjectPerModel", "quotaValue": str(self.limit)}
            details = [{"@type": "QuotaFailure", "violations": [quota]}]
            details.append({"@type": "RetryInfo", "retryDelay": f"{wait:.6f}s"})
            said = "You exceeded your current quota, please check your plan and billing details."
            return Refused.by_gemini(said, 429, "RESOURCE_EXHAUSTED", details)
        said = "Rate limit reached."
        sizes = f"on {self.unit} per min (TPM): Limit {self.limit}"
        if wanted > self.limit:
            said = f"Request too large {sizes}, Requested {wanted}."
        elif self.tells == "body":
            said = f"Rate limit reached {sizes}, Used {self._used:.0f}, Requested {wanted}. "
            said += f"Please try again in {wait:.3f}s."
        headers = self._headers()
        if self.tells in ("ms", "headers"):
            headers["retry-after-ms"] = math.ceil(1000 * wait)
        elif self.tells == "seconds":
            headers["retry-after"] = math.ceil(wait)
        return Refused.by_openai(said, 429, headers, type=self.unit, code="rate_limit_exceeded")
