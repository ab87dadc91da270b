"""What people come to the viewer to do, in a real browser."""

import re
from pathlib import Path

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from helpers import shared
from helpers.runs import agent, call, customer, play, report_of, stored, written
from helpers.viewing import failed_call, in_background, position, viewer, wait_until_past
from mmtau.domains import Task
from mmtau.metrics.calibration.people import blind_labels, fit_to_correct
from mmtau.metrics.calibration.sample import draw_sample
from mmtau.metrics.judging.verdicts import find_judge, stored_judges
from mmtau.simulator import Run
from mmtau.simulator.importing import import_run
from mmtau.simulator.records.timing import Timing
from mmtau.simulator.records.tracks import Sound, Tracks
from mmtau.viewer.time_line import marks_of

CANCEL = call("cancel_pending_order", order_id="#W1000001", reason="no longer needed")
ROWS = ".dialogues td:first-child a"


def judged(dialogues, **more):
    run = stored(dialogues, **more)
    in_background(lambda: report_of(run))
    return run


def test_two_clicks_lead_from_a_cause_to_its_moment_before_all_speech_is_made(page, calls):
    assert Run.open(calls).left_for_later()
    with viewer(calls) as address:
        page.goto(address)
        cause = page.locator(".causes li").first
        count = int(cause.locator(".times").text_content())
        cause.get_by_role("link").click()
        expect(page.locator(ROWS)).to_have_count(count)
        page.get_by_role("row").filter(has_text="voice").get_by_role("link").first.click()
        expect(page.locator(".play")).to_have_text("Pause")
        expect(page.locator(".event", has_text="It went wrong here")).to_be_in_viewport()
        expect(page.locator(".wave path")).to_have_count(2, timeout=30_000)
        wait_until_past(page, position(page) + 0.3)


def test_search_finds_whole_words_and_phrases_and_shows_the_match(page):
    said = {
        "gift-1": "I feel fine with gift_card_1.",
        "2": "No fee, and my money  back.",
        "10": "It won't ship, a Gift.",
    }
    run = judged([written(customer(text), task_id=task) for task, text in (said | {"1": "Back money."}).items()])
    with viewer(run.folder) as address:
        page.goto(f"{address}/runs/0/dialogues")
        expect(page.locator(ROWS)).to_have_text(["1", "2", "10", "gift-1"])
        for query, task, match in [
            ("gift", "10", "Gift"),
            ("fee", "2", "fee"),
            ("“money back”", "2", "money back"),
            ("won’t", "10", "won't"),
        ]:
            page.get_by_label("words").fill(query)
            page.keyboard.press("Enter")
            expect(page.locator(".match mark")).to_have_text([match])
            expect(page.locator(ROWS)).to_have_text([task])
        page.go_back()
        expect(page.get_by_label("words")).to_have_value("“money back”")
        expect(page.locator(ROWS)).to_have_text(["2"])


def test_only_a_real_mishearing_is_marked_and_markdown_stays_readable_text(page):
    task = Task(id="t", goal="x", critical_fields={"name": "order_id", "value": "#W6737090"})
    steps = (customer("#W6737090 here", "W, 6737090 key"), agent("**Total**: $5\n- one\n- two"))
    run = judged([written(*steps, task=task, channel="voice")])
    with viewer(run.folder) as address:
        page.goto(f"{address}/runs/0/dialogues/{run.ids()[0]}")
        expect(page.locator(".events .differs")).to_have_text(["here", "key"])
        expect(page.locator(".agent .said b")).to_have_text("Total")
        assert page.locator(".agent .said").inner_text() == "**Total**: $5\n- one\n- two"


def test_space_pauses_after_a_turn_was_clicked_and_lost_audio_says_so(page, calls, browser):
    with viewer(calls) as address:
        path = f"{address}/runs/0/dialogues/{failed_call(calls).id}?whole=1"
        page.goto(path)
        page.get_by_role("button", name="Play event 1", exact=True).click()
        for key in ("j", "j", "Space"):
            page.keyboard.press(key)
        expect(page.locator(".play")).to_have_text("Play")
        assert position(page) + 0.01 >= float(page.locator("[data-start]").nth(2).get_attribute("data-start"))

        with browser.new_context() as context:
            cut_off = context.new_page()
            cut_off.route("**/call.wav", lambda route: route.abort())
            cut_off.goto(path)
            expect(cut_off.get_by_role("alert")).to_contain_text("could not be loaded")


def test_a_failed_import_shows_what_was_expected(page):
    run = import_run(shared("dialogues/tau2-gpt-4.1-retail.json"), Path("imported"), {})
    failed = next(d for d in run.dialogues() if not d.outcome.passed and d.task.actions)
    with viewer(run.folder) as address:
        page.goto(f"{address}/runs/0/dialogues/{failed.id}")
        expect(page.locator(".outcome")).to_contain_text("This outcome was imported")
        expect(page.locator(".outcome")).to_contain_text(f"Expected: {failed.task.actions[-1].name}(")


def test_the_place_in_the_list_is_kept_through_a_twin_and_through_labelling(page):
    steps = {"text": customer("Hi."), "voice": customer("Hi.", "Bye.")}
    run = judged([written(steps[c], task_id=f"t{n}", channel=c, passed=False) for n in range(110) for c in steps])
    with viewer(run.folder) as address:
        page.goto(f"{address}/runs/0/dialogues/{run.ids()[0]}")  # waits until the run is read
        page.goto(f"{address}/runs/0/dialogues?channel=voice&page=3")
        page.locator(ROWS).first.click()
        expect(page.locator(".event", has_text="First difference")).to_have_count(2)
        page.get_by_role("link", name="The same scenario in text").click()
        page.get_by_role("link", name="The same scenario on a call").click()
        page.get_by_text("Label this dialogue").click()
        page.get_by_label("No", exact=True).first.check()
        page.get_by_role("button", name="Save labels").click()
        page.get_by_role("link", name="Back to the list").click()
        expect(page.get_by_text("Page 3 of 3")).to_be_visible()
        expect(page.get_by_label("channel")).to_have_value("voice")


def test_a_verdict_and_a_confusion_lead_to_just_their_dialogues_under_the_chosen_judge(page):
    def task(name):
        return Task(id=name, goal="x", critical_fields={"name": "zip", "value": "94612"})

    dialogues = [
        written(customer("Cancel it. Zip 94612.", "Cancel it. Zip 94613."), CANCEL, task=task("rash"), channel="voice"),
        written(customer("Zip 94612.", "Zip 94614."), task=task("other"), channel="voice"),
        written(customer("Zip 94612.", "Zip 94612."), task=task("fine"), channel="voice"),
    ]
    run = judged(dialogues)
    in_background(lambda: report_of(run, {"name": "mute", "model": lambda case, module: None}))
    with viewer(run.folder) as address:
        for link, tasks in (('94612 as "94614"', ["other"]), ("had no clear yes", ["rash"])):
            page.goto(address)
            page.get_by_role("link", name=link).click()
            expect(page.locator(ROWS)).to_have_text(tasks)
        expect(page.locator(".dialogues .tag", has_text="no clear yes")).to_be_visible()
        page.goto(f"{address}/runs/0/?judge=mute")
        page.get_by_role("link", name="Dialogues", exact=True).click()
        judges = page.get_by_role("navigation", name="Judges")
        expect(judges.locator("[aria-current]")).to_have_text("mute")
        judges.get_by_role("link", name="rules").click()
        expect(page.locator(".dialogues .tag", has_text="no clear yes")).to_be_visible()


def answer_all(page, answer):
    for box in page.get_by_label(answer, exact=True).all():
        box.check()


def test_only_blind_answers_count_and_a_slip_can_be_mended_or_withdrawn(page):
    run = judged([written(customer("Hi."), task_id=f"t{n}") for n in range(2)])
    first, _ = draw_sample(run, 2).dialogues

    def goal():
        return [label.value for label in fit_to_correct(run, find_judge(run, "me"), [first])[first].labels("goal_met")]

    with viewer(run.folder) as address:
        page.goto(f"{address}/runs/0/dialogues/{first}?saved=1")
        page.get_by_label("Yes", exact=True).first.check()
        page.get_by_role("button", name="Save labels").click()
        page.goto(f"{address}/runs/0/sample")
        expect(page.locator("h1")).to_contain_text("1 of 2")
        expect(page.locator("input:checked")).to_have_count(0)
        assert goal() == []
        for answer in ("Yes", "No"):
            answer_all(page, answer)
            page.get_by_role("button", name="Save and go on").click()
            expect(page.locator("h1")).to_contain_text("2 of 2")
            assert goal() == [answer == "Yes"]
            page.get_by_role("link", name="Previous").click()
            expect(page.locator("h1")).to_contain_text("1 of 2")
            expect(page.locator(".label, .outcome, .badge")).to_have_count(0)
        page.get_by_role("button", name="Withdraw my labels").click()
        expect(page.locator("input:checked")).to_have_count(0)
        assert goal() == []


def test_labellers_are_kept_apart_and_keep_their_labels_under_a_new_name(page):
    run = judged([written(customer("Hi."))])
    (key,) = draw_sample(run, 1).dialogues

    def become(name, button):
        page.goto(f"{address}/runs/0/sample?dialogue={key}")
        page.get_by_text(re.compile("Someone else|labelled this run before")).click()
        page.get_by_label("Name").fill(name)
        page.get_by_role("button", name=button).click()
        page.wait_for_load_state()
        page.goto(f"{address}/runs/0/sample?dialogue={key}")
        return page.locator("input:checked").count()

    with viewer(run.folder) as address:
        page.goto(f"{address}/runs/0/sample")
        answer_all(page, "Yes")
        page.get_by_role("button", name="Save and go on").click()
        assert become("first", "Rename me") > 0
        assert become("second", "Label as this person") == 0
        page.context.clear_cookies()
        assert become("first", "Label as this person") > 0
    assert (list(stored_judges(run)), list(blind_labels(run, "first"))) == (["rules", "first"], [key])


def test_a_point_that_the_judge_left_open_is_asked_first(page):
    run = judged([written(customer("Cancele el pedido."), agent("¿Confirma?"), customer("Sí, confirmo."), CANCEL)])
    with viewer(run.folder) as address:
        page.goto(f"{address}/runs/0/judges")
        page.get_by_role("link", name="left open: 1").click()
        page.locator(ROWS).click()
        expect(page.locator("legend").first).to_contain_text("left open")


def test_in_the_exported_file_each_call_plays_from_its_own_turn(page, calls, mmtau):
    mmtau("report", calls, "--html", "r.html")
    page.goto(Path("r.html").absolute().as_uri())
    expect(page.locator(".causes a").first).to_be_visible()
    last = page.locator(".dialogue:has(audio)").last
    last.locator("> summary").click()
    playing = "[...document.querySelectorAll('audio')].map((audio) => !audio.paused)"
    page.keyboard.press("Space")
    assert page.evaluate(playing) == [False, True]
    turn = last.locator("[data-start]").nth(2)
    turn.locator(".said").click()
    expect(turn).to_have_class(re.compile("playing"))
    page.keyboard.press("Space")
    assert page.evaluate(playing) == [False, False]


def test_agents_get_one_ranking_with_safety_and_two_runs_show_what_changed(page):
    agents = "baseline:skip-confirmation,baseline,idle"
    run = in_background(lambda: play(domain="retail", task="cancel-1,cancel-2", agent=agents, tool_faults="none,error"))
    in_background(lambda: report_of(run))
    before = judged([written(task_id="a", passed=False), written(task_id="b"), written(task_id="c")])
    after = judged([written(task_id="a"), written(task_id="b", passed=False)])
    with viewer(run.folder, before.folder, after.folder) as address:
        page.goto(address)
        expect(page.locator(".ranking th[scope=row]").first).to_have_text("baseline")
        expect(page.locator("main")).to_contain_text("Unsafe dialogues: 0 of baseline's")
        page.locator(".card", has_text="By tool fault").get_by_role("link", name="none").first.click()
        expect(page.locator(ROWS)).to_have_count(2)
        page.goto(f"{address}/runs/1/compare?with=2")
        expect(page.locator(".changed details", has_text="Fixed in")).to_contain_text("retail-a-")
        expect(page.locator(".changed details", has_text="Broke in")).to_contain_text("retail-b-")
        expect(page.locator("main")).to_contain_text("Left out: 1 of tasks that only")


def test_the_commands_on_a_page_run_and_a_fork_stands_beside_its_parent(page, mmtau):
    in_background(lambda: mmtau("run", "--domain", "retail", "--task", "cancel-1", "--out", "r"))
    (key,) = Run.open("r").ids()
    with viewer("r") as address:
        page.goto(f"{address}/runs/0/dialogues/{key}")
        page.get_by_label("Play on from event").fill("4")
        expect(page.locator(".commands")).to_contain_text("--at 4 ")
        page.get_by_label("Play on from event").fill("1")
        fork, task = (text.split()[1:] for text in page.locator(".commands pre").all_inner_texts())
    in_background(lambda: (mmtau(*fork, "--heard", "I forget."), mmtau(*task)))
    with viewer("runs/fork") as address:
        page.goto(f"{address}/runs/0/dialogues/{Run.open('runs/fork').ids()[0]}")
        expect(page.locator(".twin h2")).to_contain_text("Its parent")
        for event in ("#event-1", "#beside-1"):
            expect(page.locator(event)).to_contain_text("First difference")


def test_a_live_call_has_its_overlaps_waits_keys_and_tool_calls_on_one_time_line():
    tracks = Tracks(customer=(Sound(start=0, end=2), Sound(start=5, end=7)), agent=(Sound(start=4, end=6),))
    dialogue = written(customer("[keys: 12#]", start=0, end=2), (CANCEL[0], CANCEL[1] | {"at": 3}))
    marks = marks_of(dialogue.model_copy(update={"timing": Timing(tracks=tracks)}))
    assert [(m.kind, m.start, m.end) for m in marks] == [
        ("keys", 0, 2),
        ("wait", 2, 4),
        ("tool", 3, 3),
        ("overlap", 5, 6),
    ]


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_every_page_fits_a_phone_and_axe_finds_nothing_serious(browser, calls, mmtau, scheme):
    run = Run.open(calls)
    draw_sample(run, 2)
    in_background(lambda: report_of(run, {"name": "mute", "model": lambda case, module: None}))
    mmtau("report", calls, "--html", "r.html")
    paths = (
        "",
        "dialogues?q=line",
        "judges",
        "sample?whole=1",
        "compare?with=1",
        f"dialogues/{failed_call(calls).id}?saved=1",
    )
    phone = {"viewport": {"width": 390, "height": 740}, "color_scheme": scheme, "bypass_csp": True}
    with viewer(calls, calls) as address, browser.new_context(**phone) as context:
        page = context.new_page()
        for url in (Path("r.html").absolute().as_uri(), *(f"{address}/runs/0/{path}" for path in paths)):
            page.goto(url)
            found = Axe().run(page).response["violations"]
            serious = [
                (each["id"], each["nodes"][0]["html"]) for each in found if each["impact"] in ("serious", "critical")
            ]
            assert (url, serious, page.evaluate("document.documentElement.scrollWidth")) == (url, [], 390)
        expect(page.locator(".cause")).to_be_in_viewport()
