"""Causes that begin with a planted tool fault."""

from collections.abc import Iterator

from ...domains.task import Action
from ...simulator.records.forks import Called
from ..judging.faulted_writes import faulted_writes
from .finding import Finding, Record, shown


def of_tool_faults(record: Record) -> Iterator[Finding]:
    """The fault is ours, so the cause is how the agent met it."""
    for write in faulted_writes(record.case):
        struck = write.struck
        name = struck.name
        works = Called(action=Action(name=name, arguments=struck.given))
        said = (shown(write.report),) if write.report else ()
        if len(write.done) > 1:
            again = write.done[1]
            cause = f"the agent called {name} again without looking, so it was done twice"
            evidence = (shown(struck), f"{struck.id}: it had been carried out all the same", shown(again))
            yield Finding(
                cause,
                "agent",
                again.id,
                evidence if struck.took_effect else (shown(again),),
                change=works,
                change_at=struck.id,
            )
        elif not write.done:
            cause = f"the agent did not try {name} again after a passing error"
            yield Finding(cause, "agent", struck.id, (shown(struck), *said), change=works)
        elif write.said_done is False:
            cause = f"the agent did not tell the customer that {name} had been carried out"
            yield Finding(cause, "agent", write.report.id if write.report else struck.id, (shown(write.done[0]), *said))
