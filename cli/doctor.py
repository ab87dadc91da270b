"""mmtau doctor"""

from typing import Annotated

from . import options as o
from .options import flag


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
    from ..models.doctor import Diagnosis, diagnose
    from ..models.roles import Role
    from .printing.progress import telling_of_limits
    from .printing.terminal import heading, print_json, print_table, say, styled

    async def examine() -> Diagnosis:
        model = validate(Role, {"model": agent, "api": api}, "--agent").connect()
        try:
            return await diagnose(model)
        finally:
            await model.close()

    with telling_of_limits():
        found = asyncio.run(examine())
    if json:
        return print_json(found)
    marks = {True: styled("ok", "green"), False: styled("NO", "bold red"), None: styled("?", "yellow")}
    say(styled(f"{found.serving.model} on {found.serving}", "bold"), "\n")
    print_table(["", "", ""], [[marks[f.fine], f.question, f.detail] for f in found.findings], wrapping=[-1])
    heading("Three requests that need a tool call")
    ended = {name: ", ".join(f"{how} {count}" for how, count in c.items()) for name, c in found.protocols.items()}
    print_table(["", ""], ended.items())
    heading("Advice")
    return say("\n".join(found.advice))
