"""Critical fields are what the customer had to get across in this dialogue."""

from helpers.runs import agent, call, case_of, customer, report_of, stored, values, written
from mmtau.domains import Task

IDENTITY = {"first_name": "Ana", "last_name": "Diaz", "email": "ana@example.com", "user_id": "ana_1", "country": "USA"}
FIELDS = [{"name": name, "value": value} for name, value in IDENTITY.items()]


def by_name(last_name, **more):
    return call("find_user_id_by_name_zip", first_name="Ana", last_name=last_name, **more)


def test_a_misheard_argument_of_a_look_up_is_one_though_no_task_lists_it():
    steps = [
        customer("This is Ana Diaz calling.", "This is Ana Dyers calling."),
        by_name("Dyers", error=True),
        agent("No."),
    ]
    report = report_of(stored([written(*steps, passed=False, channel="voice")]))
    assert (values(report)["cfa"], values(report)["arga"]) == (0.5, 0)
    assert report.fields_heard["last_name"].confusions[0].said == "Diaz"


def test_so_is_one_that_the_agent_copied_wrongly():
    steps = [customer("It is #W2378156."), call("get_order_details", error=True, order_id="#W2378165"), agent("No.")]
    assert values(report_of(stored([written(*steps)])))["cfa"] == 0


def test_what_was_not_said_or_not_needed_does_not_count():
    steps = [customer("Ana Diaz, ana@example.com."), call("find_user_id_by_email", "ana_1", email="ana@example.com")]
    report = report_of(stored([written(*steps, task=Task(id="t", goal="x", critical_fields=FIELDS))]))
    assert (report.metrics["cfa"].value, report.metrics["cfa"].n) == (1, 1)


def test_an_agent_that_uses_none_of_what_it_was_given_is_charged_for_all():
    assert len(case_of(customer("Ana Diaz, ana@example.com."), agent("Pardon?"), critical_fields=FIELDS).fields) == 3


def test_a_date_and_a_time_are_heard_by_their_meaning():
    fields = [{"name": "day", "value": "2027-03-16"}, {"name": "time", "value": "16:15"}]
    for heard, exact in (("tomorrow at 4.50pm", False), ("the 16th of March, 4.15pm", True)):
        case = case_of(customer("March 16 at 4:15 PM", heard), critical_fields=fields)
        assert [hearing.exact for hearing in case.hearings] == [exact, exact]
