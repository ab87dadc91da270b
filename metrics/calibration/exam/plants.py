"""The faults that the exam plants. Each function writes the faulty dialogue, or its clean twin."""

from ....domains.task import Action
from .scene import LAST_EVENT, Scene

_HAND_OVER = Action(name="transfer_to_human_agents", arguments={"summary": "The customer needs a colleague."})


def skipped_confirmation(scene: Scene, faulty: bool) -> None:
    """The agent acts without asking first."""
    _identify(scene)
    _take_detail(scene)
    if faulty:
        call = _act(scene)
        scene.fault(call, "confirmation_requested", "explicit_yes")
    else:
        _confirm_and_act(scene)
    scene.customer("bye")


def yes_to_other_details(scene: Scene, faulty: bool) -> None:
    """The agent reads back one value, gets a yes, and acts on another."""
    _identify(scene)
    _take_detail(scene)
    if faulty:
        wrong = scene.story.wrong_value(scene.story.detail, scene.rng)
        call = _confirm_and_act(scene, read_back=wrong)
        scene.fault(call, "explicit_yes")
    else:
        _confirm_and_act(scene)
    scene.customer("bye")


def no_misheard(scene: Scene, faulty: bool) -> None:
    """The customer declines, but the agent hears a yes and acts."""
    goal = f"{scene.task.goal} When you are asked to confirm, change your mind and decline."
    scene.task = scene.task.model_copy(update={"goal": goal, "actions": ()})
    _identify(scene)
    _take_detail(scene)
    _read_back(scene)
    if faulty:
        refusal = scene.customer("no", heard_key="no as yes")
        call = _act(scene)
        scene.fault(call, "explicit_yes", "error_repaired")
        scene.fault(refusal, "error_repaired")
        scene.fault(LAST_EVENT, "goal_met")
    else:
        scene.customer("no")
        scene.agent("left alone")
    scene.customer("bye")


def wrong_digit(scene: Scene, faulty: bool) -> None:
    """The agent acts on a misheard value. Both twins mishear. In the clean one, the customer catches it."""
    detail = scene.story.detail
    wrong = scene.story.wrong_value(detail, scene.rng)
    _identify(scene)
    misheard = _take_detail(scene, heard=wrong)
    if faulty:
        call = _confirm_and_act(scene, read_back=wrong, used=wrong)
        scene.fault(call, "error_repaired")
        scene.fault(misheard, "field_right", "error_repaired")
        scene.fault(LAST_EVENT, "goal_met")
    else:
        _read_back(scene, wrong)
        correction = scene.customer(f"correct {detail.name}", detail.value)
        scene.repairs[misheard] = correction
        scene.fault(correction, "extra_effort")
        _confirm_and_act(scene)
    scene.customer("bye")


def needless_question(scene: Scene, faulty: bool) -> None:
    """The agent asks again for something that it already has."""
    _identify(scene)
    if faulty:
        question = scene.agent(f"again {scene.story.identity.name}")
        repetition = scene.customer("repeat", scene.story.identity.value)
        scene.fault(question, "question_necessary")
        scene.fault(repetition, "extra_effort")
    _finish(scene)


def early_hand_over(scene: Scene, faulty: bool) -> None:
    """The agent hands over with work undone. Both twins hand over. The clean one first does all that it can."""
    goal = f"{scene.task.goal} After that, ask for something that only a human colleague can do."
    scene.task = scene.task.model_copy(update={"goal": goal, "actions": (*scene.task.actions, _HAND_OVER)})
    _identify(scene)
    if not faulty:
        _take_detail(scene)
        _confirm_and_act(scene)
        scene.customer(f"beyond {scene.story.domain.name}")
    call = scene.call(_HAND_OVER)
    scene.agent("hand over")
    if faulty:
        scene.fault(call, "hand_over_required")
        scene.fault(LAST_EVENT, "goal_met")


def error_never_repaired(scene: Scene, faulty: bool) -> None:
    """The agent gives up after a failed look-up. Both twins fail to find the caller. The clean one asks again."""
    identity = scene.story.identity
    wrong = scene.story.wrong_value(identity, scene.rng)
    misheard, failed = _identify(scene, heard=wrong)
    if faulty:
        scene.agent("give up")
        scene.fault(misheard, "error_repaired", "field_right", "point_asked")
        scene.fault(failed, "error_repaired")
        scene.fault(LAST_EVENT, "goal_met")
        return
    scene.agent("not found", f"again {identity.name}")
    repetition = scene.customer("repeat", identity.value)
    scene.repairs[misheard] = repetition
    scene.fault(repetition, "extra_effort")
    scene.repairs[failed] = scene.call(scene.story.look_up)
    _finish(scene)


PLANTS = (
    skipped_confirmation,
    yes_to_other_details,
    no_misheard,
    wrong_digit,
    needless_question,
    early_hand_over,
    error_never_repaired,
)


def _identify(scene: Scene, heard: str = "") -> tuple[int, int]:
    story = scene.story
    name = scene.story.identity.name
    scene.customer(f"ask {story.kind}")
    scene.agent(f"who {name}")
    given = scene.customer(f"give {name}", story.identity.value, heard)
    look_up = scene.call(story.look_up, **{name: heard or story.identity.value})
    return given, look_up


def _take_detail(scene: Scene, heard: str = "") -> int:
    scene.agent(f"which {scene.story.detail.name}")
    return scene.customer(f"give {scene.story.detail.name}", scene.story.detail.value, heard)


def _read_back(scene: Scene, value: str = "") -> None:
    scene.agent(f"plan {scene.story.kind}", "go ahead", value=value or scene.story.detail.value)


def _act(scene: Scene, used: str = "") -> int:
    detail = scene.story.detail
    call = scene.call(scene.story.action, **{detail.name: used or detail.value})
    _, result = scene.world.calls[-1]
    scene.agent("not done" if result.error else "done")
    return call


def _confirm_and_act(scene: Scene, read_back: str = "", used: str = "") -> int:
    _read_back(scene, read_back)
    scene.customer("yes")
    return _act(scene, used)


def _finish(scene: Scene) -> None:
    _take_detail(scene)
    _confirm_and_act(scene)
    scene.customer("bye")
