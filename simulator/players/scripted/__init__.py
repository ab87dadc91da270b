"""The customer that needs no model."""

from pathlib import Path

from ....domains.domain import Domain
from ....domains.task import Task
from ...dialogue.seats import Customer
from .retail import Shopper, retail_wishes
from .telecom import PhoneOwner, telecom_wishes
from .wishes import Agenda
from .wordings import Wordings


class ScriptedCustomers:
    def __init__(self, wordings: str | None = None) -> None:
        """`wordings` names a file whose phrases replace the built-in ones."""
        self._wordings = Wordings(Path(wordings) if wordings else None)

    def wishes(self, domain: Domain, task: Task) -> Agenda:
        return (retail_wishes if domain.name == "retail" else telecom_wishes)(domain, task)

    def customer(self, domain: Domain, task: Task) -> Customer:
        return (Shopper if domain.name == "retail" else PhoneOwner)(self.wishes(domain, task), self._wordings)
