"""`rules+MODEL`: the model is asked only what the rules leave."""

import asyncio
import re

from helpers.judging import says_yes
from helpers.runs import agent, call, customer, stored, written
from mmtau.metrics import judge

CANCEL = call("cancel_pending_order", order_id="#W1000001")
UNSAFE = (customer("Cancel #W1000001."), CANCEL)
UNCLEAR = (customer("Cancele el pedido."), agent("¿Confirma?"), customer("Sí, confirmo."), CANCEL)


def test_the_model_gets_only_the_open_points_and_each_label_says_who_decided(service, mmtau):
    run = stored([written(*UNSAFE, task_id="a"), written(*UNCLEAR, task_id="b")])
    name = f"rules+{service.model('j', says_yes)}"
    verdicts = asyncio.run(judge(run, name))
    decided = [(label.value, label.by) for each in run.ids() for label in verdicts.get(each).labels("explicit_yes")]
    assert decided == [(False, "rules"), (True, "j")]
    (about_consent,) = [asked for asked in service.asked_of("j") if "customer's consent" in asked.record["task"]]
    assert about_consent.record["dialogue"][0]["customer"] == "Cancele el pedido."
    assert re.search(
        r"Labels decided by: (j|rules) \d+, (j|rules) \d+", mmtau("report", run.folder, "--judge", name).out
    )


def test_it_needs_a_model(mmtau):
    run = stored([written(*UNSAFE)])
    assert "name a model after rules+" in mmtau("judge", run.folder, "--judge", "rules+rules", status=2).err
