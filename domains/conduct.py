"""Rules on the order and the content of a dialogue, as a domain writes them."""

from pydantic import model_validator

from ..inputs.forms import CommaSeparated, Form


class Rule(Form):
    """One of three kinds: `identify_by`, `call` or `never`, each of which lists tools."""

    identify_by: CommaSeparated[str] = ()
    """One of these must find the caller before anything is changed or disclosed."""
    owner: CommaSeparated[str] = ()
    """The fields that say whose a record is. The first is the customer's own id."""
    private: CommaSeparated[str] = ()
    """The fields that may be told only to their owner."""

    call: CommaSeparated[str] = ()
    """One of these must be called."""
    same: CommaSeparated[str] = ()
    """The arguments that it must share with the tool call that it comes before."""

    never: CommaSeparated[str] = ()
    """None of these may be called."""
    after: CommaSeparated[str] = ()

    before: CommaSeparated[str] = ()

    @model_validator(mode="after")
    def _is_of_one_kind(self) -> "Rule":
        kinds = {
            "identify_by": ("owner", "private", "before"),
            "call": ("same", "before"),
            "never": ("after", "before"),
        }
        given = [key for key in type(self).model_fields if getattr(self, key)]
        kind = next((key for key in given if key in kinds), None)
        if kind is None:
            raise ValueError("a rule needs identify_by, call or never.")
        if strays := [key for key in given if key not in (kind, *kinds[kind])]:
            raise ValueError(f"{strays[0]} does not go with {kind}. Write one rule for each.")
        if self.private and not self.owner:
            raise ValueError("private needs owner, the field that says whose a record is.")
        if self.same and not self.before:
            raise ValueError("same needs before, the tool whose arguments are meant.")
        return self

    @property
    def tools(self) -> list[str]:
        return [*self.identify_by, *self.call, *self.never, *self.before, *self.after]
