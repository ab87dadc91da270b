"""The viewer in headless Chromium, on real calls. Any console error fails the test."""

import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect

from helpers.agents import example
from helpers.runs import agent, call, customer, play, report_of, says, stored, written
from helpers.servers import free_port
from helpers.viewing import AUDIO, failed_call, in_background, position, viewer, wait_until_past
from mmtau.metrics import Label
from mmtau.metrics.calibration.people import submissions
from mmtau.metrics.judging.judges.rules import by_rule
from mmtau.simulator import Run

MARKUP = "<img src=x onerror=\"document.title='run'\"></script><b id=planted>bold</b>{{ 7*7 }}"


def test_from_a_bad_number_to_the_second_of_audio_behind_it(page, calls):
    with viewer(calls) as address:
        page.goto(address)
        expect(page.locator(".readiness")).to_contain_text("Not ready")
        page.locator(".pair", has_text="pass^1").get_by_role("link").filter(has_text="voice").click()
        page.locator(".dialogues a").first.click()
        expect(page.locator("h1 .badge")).to_have_text("failed")
        expect(page.locator(".twin")).to_contain_text("The same scenario in text")
        expect(page.locator(".label.fault", has_text="explicit_yes").first).to_be_visible()
        expect(page.locator(".changes .fault").first).to_be_attached()
        expect(page.locator(".wave path")).to_have_count(2, timeout=30_000)

        turns = page.locator("[data-start]")
        start = float(turns.nth(1).get_attribute("data-start"))
        turns.nth(1).get_by_role("button").click()
        wait_until_past(page, start + 0.3)
        assert position(page) < start + 3
        expect(turns.nth(1)).to_have_class("event message agent playing")

        page.locator(".wave").focus()
        page.keyboard.press("j")
        expect(turns.nth(2)).to_have_class("event message customer playing")
        page.keyboard.press("k")
        expect(turns.nth(1)).to_have_class("event message agent playing")
        page.keyboard.press("Space")
        expect(page.locator(".play")).to_have_text("Play")

        box = page.locator(".wave").bounding_box()
        page.mouse.click(box["x"] + 0.8 * box["width"], box["y"] + 10)
        assert position(page) == pytest.approx(0.8 * page.evaluate(f"{AUDIO}.duration"), abs=0.2)
        with page.expect_download() as download:
            page.get_by_text("Download the call").click()
        assert download.value.path().read_bytes()[:4] == b"RIFF"


def test_filters_and_search_live_in_the_url(page, calls):
    with viewer(calls) as address:
        page.goto(f"{address}/runs/0/dialogues")
        expect(page.locator("h1")).to_have_text("4 dialogues")
        page.get_by_label("channel").select_option("text")
        page.get_by_label("words").fill("MORGAN 555-0151")
        page.keyboard.press("Enter")
        page.wait_for_url("**channel=text*")
        page.reload()
        expect(page.locator(".dialogues a")).to_have_text(["suspend-1"])
        expect(page.get_by_label("channel")).to_have_value("text")
        page.goto(f"{address}/runs/0/dialogues?outcome=failed&label=explicit_yes")
        expect(page.locator(".dialogues a").first).to_have_text("corrects-amount-1")
        page.locator(".dialogues a").first.click()
        first = page.url
        page.wait_for_load_state()
        page.keyboard.press("n")
        page.wait_for_url(lambda url: url != first)
        assert "outcome=failed" in page.url


def test_a_saved_label_is_still_there_after_a_restart(page, calls):
    path = f"/runs/0/dialogues/{failed_call(calls).id}"
    with viewer(calls) as address:
        page.goto(address + path)
        page.get_by_text("Label this dialogue").click()
        goal = page.get_by_role("group", name="goal met")
        goal.get_by_label("Yes").check()
        goal.get_by_label("Why").fill("Close enough.")
        page.get_by_role("button", name="Save labels").click()
        expect(page.get_by_role("status")).to_have_text("Saved in the run folder.")
    with viewer(calls) as address:
        page.goto(f"{address}/runs/0/judges")
        expect(page.locator(".matrix .differ")).to_have_text("1")
        page.locator(".queue a").click()
        expect(page.locator(".label", has_text="Close enough.")).to_be_visible()
    assert [(found.labeller, "in sight" in found.source) for found in submissions(Run.open(calls))] == [("me", True)]


def test_the_random_sample_is_labelled_blind(page, calls):
    with viewer(calls) as address:
        page.goto(f"{address}/runs/0/judges")
        page.get_by_label("dialogues").fill("2")
        page.get_by_role("button", name="Draw a sample").click()
        for number in (1, 2):
            expect(page.locator("h1")).to_contain_text(f"{number} of 2")
            expect(page.locator(".label, .badge.passed, .wave rect, .changes")).to_have_count(0)
            for answer in page.get_by_label("Yes", exact=True).all():
                answer.check()
            page.get_by_role("button", name="Save and go on").click()
        expect(page.get_by_text("All 2 labelled")).to_be_visible()
    assert ["blind" in found.source for found in submissions(Run.open(calls))] == [True, True]


def test_a_run_in_progress_fills_in_and_two_runs_are_compared(page):
    dialogues = [written(task_id=f"t{number}") for number in range(8)]
    growing = stored(dialogues[:1], planned=8)
    other = stored([written(task_id=f"t{n}", passed=False) for n in range(8)])
    with viewer(growing.folder, other.folder) as address:
        page.goto(address)
        expect(page.locator("main")).to_contain_text("Scored 1 of 8")
        for dialogue in dialogues[1:]:
            growing.save(dialogue)
        expect(page.locator("main")).to_contain_text("Scored 8 of 8", timeout=15_000)
        page.get_by_role("link", name="Compare").click()
        page.get_by_label("The other run").get_by_role("link").click()
        expect(page.locator("main")).to_contain_text(f"a ({growing.folder}) is better on pass^1")


def test_damage_is_named_and_the_rest_still_works(page, calls):
    dialogue = failed_call(calls)
    (calls / dialogue.events[0].audio).unlink()
    (broken := next((calls / "dialogues").glob("*suspend*text*"))).write_text('{"scenario":')
    (verdict := next((calls / "verdicts").glob(f"*/{dialogue.id}.1.json"))).write_text("")
    with viewer(calls) as address:
        for path in ("", "judges", "dialogues"):
            page.goto(f"{address}/runs/0/{path}")
            expect(page.locator("main")).to_contain_text(f"{broken.name}: is damaged")
        expect(page.locator(".dialogues a")).to_have_count(3)
        page.goto(f"{address}/runs/0/dialogues/{dialogue.id}")
        expect(page.locator("#event-1")).to_contain_text(f"{dialogue.events[0].audio} is missing")
        expect(page.locator("main")).to_contain_text(f"{verdict.name}: is damaged")
        page.locator(".play").click()
        wait_until_past(page, 0.3)


def test_markup_stays_text_in_the_pages_and_in_the_exported_file(page, mmtau):
    def wordy(case, module):
        return [Label(**label.model_dump() | {"reason": MARKUP}) for label in by_rule(case, module)]

    steps = (customer(MARKUP, MARKUP.upper()), call("cancel_pending_order", MARKUP, note=MARKUP), agent(MARKUP))
    run = stored([written(*steps, task_id=MARKUP, agent=MARKUP, channel="voice", line=MARKUP)])
    in_background(lambda: report_of(run, {"model": wordy, "name": MARKUP}))
    mmtau("report", run.folder, "--html", "r.html")
    with viewer(run.folder) as address:
        paths = ("", "dialogues", "judges", f"dialogues/{run.ids()[0]}")
        for url in (*(f"{address}/runs/0/{path}" for path in paths), Path("r.html").absolute().as_uri()):
            page.goto(url)
            assert page.locator("main img, #planted").count() == 0
            assert "<img src=x" in page.locator("main").text_content()
    assert all(MARKUP in page.locator(part).first.text_content() for part in (".said", "pre", ".label.fault"))


def test_the_exported_file_plays_with_no_server_and_no_network(page, calls, mmtau):
    mmtau("report", calls, "--html", "r.html", "--call", failed_call(calls).id)
    shutil.rmtree(calls)
    asked = []
    page.on("request", lambda request: asked.append(request.url.partition(":")[0]))
    page.goto(Path("r.html").absolute().as_uri())
    expect(page.locator(".plot circle").first).to_be_visible()
    page.locator(".play").click()
    wait_until_past(page, 0.3)
    assert set(asked) <= {"file", "data"}


def test_no_page_is_wider_than_a_phone_and_both_themes_apply(page, calls):
    page.set_viewport_size({"width": 360, "height": 740})
    with viewer(calls, calls) as address:
        for path in ("", "dialogues", f"dialogues/{failed_call(calls).id}", "judges", "compare?with=1"):
            page.goto(f"{address}/runs/0/{path}")
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
        light = page.evaluate("getComputedStyle(document.body).backgroundColor")
        page.get_by_role("button", name="Light or dark").click()
        page.reload()
        assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light


@pytest.mark.realtime
def test_a_live_call_plays_with_its_overlaps(page):
    Path("pushy.yaml").write_text("speech: {barges_in: 1}")
    settings = {
        "task": "cancel-1",
        "channel": "voice",
        "persona": "pushy.yaml",
        "customer": says("Hello.", "###STOP###"),
    }
    port = free_port()
    with example("pipecat_bot.py", port, "--never-yield", port=port):
        run = in_background(lambda: play(**settings, agent=f"ws://127.0.0.1:{port}"))
    with viewer(run.folder) as address:
        page.goto(address)
        expect(page.get_by_role("link", name="Yield rate")).to_contain_text("0.00")
        page.get_by_role("link", name="Latency, median").click()
        page.get_by_role("link", name="cancel-1").click()
        aside = page.locator(".event.aside")
        talk = page.locator(".event.message.agent")
        times = [float(event.get_attribute(f"data-{edge}")) for event in (aside, talk) for edge in ("start", "end")]
        assert times[2] < times[0] < times[1] < times[3]
        expect(page.locator(".wave .overlap")).not_to_have_count(0)
        aside.get_by_role("button").click()
        page.wait_for_function(f"() => {AUDIO}.currentTime > {times[0] + 0.2}")
        expect(aside).to_have_class(re.compile("playing"))
