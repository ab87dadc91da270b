"""How models fail."""

from typing import Literal, get_args

from ..inputs.errors import InputError
from .usage import ServerFailure

LostAccess = Literal["no_credit", "key_refused", "model_unavailable", "quota_used_up"]
"""No request to the model can succeed until the user does something, so a run stops."""
ServerFault = (
    Literal["server_rejected", "context_overflow", "filtered", "rate_limited", "server_unreachable", "server_timeout"]
    | LostAccess
)
Cause = Literal[
    "needs_responses",
    "needs_chat",
    "cap_used_up",
    "malformed_call",
    "larger_than_limit",
    "stale_reasoning",
    "no_choices",
    "bad_certificate",
]
"""A finer reason, where a caller can do something about it."""
_OUTCOMES: dict[ServerFault, ServerFailure] = {
    "context_overflow": "context_overflow",
    "filtered": "filtered",
    "rate_limited": "rate_limited",
    "quota_used_up": "rate_limited",
    "server_unreachable": "retries_used_up",
    "server_timeout": "never_finished",
}


class ServerError(Exception):
    """The server gave no reply. That says nothing about the model behind it."""

    def __init__(
        self, fault: ServerFault, message: str, status: int | None = None, *, cause: Cause | None = None, fix: str = ""
    ) -> None:
        super().__init__(message)
        self.fault: ServerFault = fault
        self.message = message
        self.status = status
        self.cause: Cause | None = cause
        self.fix = fix
        self.retries = 0

    def __str__(self) -> str:
        return f"{self.message}\n{self.fix}" if self.fix else self.message

    def again(self) -> "ServerError":
        """The same failure, for another request that it dooms."""
        return ServerError(self.fault, self.message, self.status, cause=self.cause, fix=self.fix)

    @property
    def outcome(self) -> ServerFailure:
        return _OUTCOMES.get(self.fault, "rejected")

    @property
    def may_pass(self) -> bool:
        """Whether the same request might succeed later."""
        if self.cause in ("larger_than_limit", "bad_certificate"):
            return False
        return self.fault in ("rate_limited", "server_unreachable", "server_timeout")

    @property
    def is_lost_access(self) -> bool:
        return self.fault in get_args(LostAccess)

    @property
    def needs_shorter_prompt(self) -> bool:
        return self.fault == "context_overflow" or self.cause == "larger_than_limit"


class SpeechError(Exception):
    """An engine could not speak or transcribe."""


class MissingKey(InputError):
    """All is well with a model's name, but it cannot be called yet."""
