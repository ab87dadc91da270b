"""mmtau schema"""

from typing import Annotated

from typer import Argument


def schema(
    kind: Annotated[str, Argument(metavar="KIND", help="experiment, tasks, persona, checks, tools or language.")],
) -> None:
    """Print the JSON Schema of a file that you write, so that an editor can complete and check it."""
    from ..evaluation.authoring.schemas import schema_of
    from .printing.terminal import print_json

    print_json(schema_of(kind))
