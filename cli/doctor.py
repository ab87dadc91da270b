"""mmtau doctor"""

from typing import TYPE_CHECKING, Annotated

from . import options as o
from .options import flag

if TYPE_CHECKING:
    from ..models.doctor import Diagnosis


def doctor(
    agent: Annotated[str, flag("The model, as `mmtau run` takes it.", "MODEL")],
    api: o.Api = None,
    json: o.AsJson = False,
) -> None:
    """Find out what a server does to requests, and which tool protocol to use.

    It sends about 25 requests, and about 12,000 tokens in all.
    """
    import asyncio

    from ..inputs.forms import validate
    from ..models.doctor import diagnose
    from ..models.roles import Role
    from .printing.progress import telling_of_limits
    from .printing.terminal import print_json

    async def examine() -> "Diagnosis":
        model = validate(Role, {"model": agent, "api": api}, "--agent").connect()
        try:
            return await diagnose(model)
        finally:
            await model.close()

    with telling_of_limits():
        found = asyncio.run(examine())
    if json:
        print_json(found)
    else:
        _print_diagnosis(found)


def _print_diagnosis(found: "Diagnosis") -> None:
    from .printing.terminal import heading, print_table, say, styled

    marks = {True: styled("ok", "green"), False: styled("NO", "bold red"), None: styled("?", "yellow")}
    say(styled(f"{found.serving.model} on {found.serving}", "bold"), "\n")
    rows = [[marks[finding.fine], finding.question, finding.detail] for finding in found.findings]
    print_table(["", "", ""], rows, wrapping=[-1])
    heading("Three requests that need a tool call")
    ended: dict[str, str] = {}
    for protocol, outcomes in found.protocols.items():
        ended[protocol] = ", ".join(f"{outcome} {count}" for outcome, count in outcomes.items())
    print_table(["", ""], ended.items())
    heading("Advice")
    say("\n".join(found.advice))
