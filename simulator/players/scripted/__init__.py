"""The customer that needs no model."""

from pathlib import Path

from ....domains.domain import Domain
from ....domains.task import Task
from ....inputs.errors import choose
from ....models.roles import Role
from ...dialogue.seats import STOP, Customer, CustomerSeat, Seat
from ..player import MODEL_HINT, InProcessMaker, Player, Setup, check_built_in_domains
from ..prompts import PROMPTS
from .retail import Shopper, retail_wishes
from .telecom import PhoneOwner
from .telecom_wishes import telecom_wishes
from .wishes import Agenda, CannotPlay
from .wordings import Wordings


class ScriptedCustomers(InProcessMaker):
    """Makes the scripted customer. Its role's `prompt` names a file whose phrases replace the built-in ones."""

    def __init__(self, player: Player, setup: Setup) -> None:
        super().__init__(player, setup)
        role = player.role
        choose(role.reference, ["scripted"], "customer", MODEL_HINT)
        without_scripts = [domain for domain in setup.domains if not any(task.scripted_turns for task in domain.tasks)]
        check_built_in_domains(without_scripts, "The scripted customer", "--customer")
        own_wordings = None
        if role.prompt:
            self.prompts["customer"] = role.read_prompt(PROMPTS)
            own_wordings = Path(role.prompt)
        self._wordings = Wordings(own_wordings)
        self._domains = {domain.name: domain for domain in setup.domains}

    def make(self, seat: Seat) -> Customer:
        assert isinstance(seat, CustomerSeat)
        if seat.task.script:
            return _HangsUp()
        wishes = _wishes(self._domains[seat.domain], seat.task)
        if seat.domain == "retail":
            return Shopper(wishes, self._wordings)
        return PhoneOwner(wishes, self._wordings)

    @classmethod
    def cannot_play(cls, domain: Domain, task: Task) -> str | None:
        if task.scripted_turns:
            return None
        if not domain.built_in_tools:
            return "it has no script"
        try:
            _wishes(domain, task)
        except CannotPlay as reason:
            return str(reason)
        return None

    @classmethod
    def knows_only_english(cls, role: Role, task: Task) -> bool:
        return not task.script


class _HangsUp:
    """With no model, a task's script is all that its customer has to say."""

    async def reply(self, seat: CustomerSeat) -> str:
        return STOP


def _wishes(domain: Domain, task: Task) -> Agenda:
    if domain.name == "retail":
        return retail_wishes(domain, task)
    return telecom_wishes(domain, task)
