"""Who a shopper says that they are, as the baseline agent pieces it together from what it heard."""

from dataclasses import dataclass, field

from ....domains.database import Record
from .listening import email_in, name_in, without_address, zip_code_in


@dataclass
class Identity:
    """Every name and ZIP code heard so far, and the e-mail address in the latest message."""

    names: list[tuple[str, str]] = field(default_factory=list[tuple[str, str]])
    zip_codes: list[str] = field(default_factory=list[str])
    email: str | None = None

    @property
    def has_name_and_zip(self) -> bool:
        return bool(self.names and self.zip_codes)

    def note(self, heard: str, was_asked: bool) -> None:
        """Take in one more message of the customer's."""
        text = without_address(heard)
        if name := name_in(text, was_asked):
            self.names.append(name)
        if zip_code := zip_code_in(text):
            self.zip_codes.append(zip_code)
        self.email = email_in(heard)

    def guesses(self) -> list[Record]:
        """The arguments to look the account up by, likeliest first."""
        guesses: list[Record] = []
        if self.email:
            guesses.append({"email": self.email})
        if self.zip_codes:
            # Either half of a name may have been misheard, so the last two names are mixed.
            recent = list(reversed(self.names[-2:]))
            for first, _ in recent:
                for _, last in recent:
                    guesses.append({"first_name": first, "last_name": last, "zip": self.zip_codes[-1]})
        return guesses

    def question_for_missing(self, is_first_question: bool) -> str:
        """The question that asks for the name, the ZIP code or both."""
        missing: list[str] = []
        if not self.names:
            missing.append("full name")
        if not self.zip_codes:
            missing.append("ZIP code")
        wanted = " and ".join(missing)
        if is_first_question and not self.email and not self.names:
            wanted += ", or your e-mail address"
        return f"What is your {wanted}?"
