"""The real commands, driven in Chromium. Screenshots go to `out/screenshots`."""

import json
import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from ner.annotation.accounts import Accounts
from ner.annotation.pool import Sentence
from ner.annotation.project import Project
from ner.training.examples import Span

pytestmark = pytest.mark.browser
expect.set_options(timeout=30_000)

SCREENSHOTS = Path(__file__).parents[2] / "out" / "screenshots"
DESKTOP, PHONE = {"width": 1200, "height": 760}, {"width": 375, "height": 740}
OFFLINE = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture(scope="module")
def browser():
    program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    if not program:
        pytest.fail("put chromium on PATH, or name the program in CHROMIUM")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(
            executable_path=program, args=OFFLINE, chromium_sandbox=os.geteuid() != 0
        )


@pytest.fixture
def page(browser):
    """Fails on a script error, an alert, a breach of the security policy or a call to another host."""
    faults = []
    page = browser.new_page(viewport=DESKTOP, has_touch=True)
    page.on("pageerror", lambda error: faults.append(error))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
    page.on("request", lambda sent: sent.url.startswith("http://127.0.0.1:") or faults.append(sent.url))
    yield page
    page.close()
    assert faults == []


@pytest.fixture
def log_in(password):
    def fill_form(page, url):
        page.goto(url)
        page.get_by_label("Name").fill("ada")
        page.get_by_label("Password").fill(password)
        page.get_by_role("button", name="Log in").click()
        expect(page.get_by_role("button", name="Log out")).to_be_visible()

    return fill_form


@pytest.fixture
def label(page, start, project, queue, log_in):
    """Opens the labeller on the given sentences, and returns the server."""

    def open_on(*sentences):
        queue(*sentences)
        server = start("annotate", "--project", project.store.folder)
        log_in(page, server.url)
        expect(page.locator("#sentence")).to_be_visible()
        return server

    return open_on


def photograph(page, name):
    for device, size in (("phone", PHONE), ("desktop", DESKTOP)):
        page.set_viewport_size(size)
        page.screenshot(path=SCREENSHOTS / f"{name}-{device}.png", full_page=device == "phone")
        assert page.locator("html").evaluate("html => html.scrollWidth") <= size["width"]


def middle_of(page, word):
    box = page.locator("#sentence").get_by_text(word, exact=True).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def drag(page, first, last):
    page.mouse.move(*middle_of(page, first))
    page.mouse.down()
    page.mouse.move(*middle_of(page, last), steps=4)
    page.mouse.up()


def press(page, keys, outcome=None):
    for key in keys.split():
        page.keyboard.press(key)
    if outcome:
        expect(page.locator("#outcome")).to_have_text(outcome)


def marked(project):
    examples = [each.example for each in project.labels.labelled()]
    return [[(text[start:end], label) for start, end, label in spans] for text, spans, _ in examples]


def test_search_filter_read_a_thread_and_open_an_entity(page, start, forum_db, awkward):
    page.goto(start("serve", "--db", forum_db).url)
    photograph(page, "home")
    page.get_by_role("searchbox").fill("wifi drops on my ThinkPad T480 with jammy")
    page.keyboard.press("Enter")
    expect(page.locator(".hit").first).to_contain_text("powersave")
    photograph(page, "search")

    page.get_by_label("Filters").get_by_role("link", name="Has a fix").click()
    page.get_by_label("Since").fill("2024-02-01")
    page.get_by_role("button", name="Apply dates").click()
    expect(page.locator(".hit")).to_have_count(1)
    page.locator(".hit h2 a").click()
    expect(page.locator(".accepted")).to_contain_text("That is power saving")
    photograph(page, "thread")

    page.locator(".post .entity", has_text="Ubuntu 22.04").click()
    expect(page.get_by_role("img", name="Mentions by month")).to_be_visible()
    photograph(page, "entity")

    page.get_by_role("searchbox").fill(f"zebra {awkward.markup}")
    page.keyboard.press("Enter")
    page.get_by_role("link", name=awkward.title).click()
    expect(page.locator(".post")).to_contain_text(awkward.markup)
    photograph(page, "awkward")


def test_mouse_keys_and_touch_mark_the_right_characters(page, label, project, awkward):
    texts = [f"İ 🔥 {way}\r\nDell\u00a0XPS 13 👩‍💻 <b>on</b> Debian" for way in ("mouse", "keys", "touch")]
    around = {"url": awkward.url} | dict.fromkeys(("title", "source", "before", "after"), awkward.markup)
    label(*(Sentence(text, **around) for text in texts))
    assert page.locator("#sentence").text_content() == texts[0]
    expect(page.locator("#task")).to_contain_text(awkward.markup)
    expect(page.locator("#url")).to_be_hidden()

    drag(page, "13", "Dell")
    page.get_by_role("button", name="Application").click()
    drag(page, "XPS", "13")
    page.get_by_role("button", name="Hardware").click()
    page.mouse.click(*middle_of(page, "Dell"))
    page.get_by_role("button", name="Vendor").click()
    page.mouse.click(*middle_of(page, "Debian"))
    page.get_by_role("button", name="Platform").click()
    press(page, "Enter", "Saved")

    press(page, "ArrowLeft 2 Escape" + " ArrowRight" * 4 + " 4 ArrowRight Shift+ArrowRight 3")
    press(page, "ArrowRight 1 Backspace ArrowUp 1 u")
    expect(page.locator("#selection")).to_have_text("XPS 13: Hardware")
    press(page, "Enter", "Saved")

    page.set_viewport_size(PHONE)
    expect(page.locator("#sentence")).to_contain_text("touch")
    finger = page.context.new_cdp_session(page)
    for first, last, name in [
        ("Dell", "Dell", "Vendor"),
        ("XPS", "13", "Hardware"),
        ("Debian", "Debian", "Platform"),
    ]:
        for kind, words in (("touchStart", [first]), ("touchMove", [last]), ("touchEnd", [])):
            points = [dict(zip("xy", middle_of(page, word), strict=True)) for word in words]
            finger.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
            page.wait_for_timeout(200)  # A finger lifted at speed flings, and the next tap only stops that.
        page.get_by_role("button", name=name).tap()
    page.get_by_role("button", name="Accept").tap()
    expect(page.locator("#counts")).to_contain_text("3 by you")

    assert marked(project) == [[("Dell", "VENDOR"), ("XPS 13", "HARDWARE"), ("Debian", "PLATFORM")]] * 3


def test_skip_undo_back_and_guidelines(page, label, project):
    guessed = Sentence(
        "Since upgrading to Ubuntu 22.04 the wifi drops on my ThinkPad T480, and Firefox hangs.",
        title="Wifi drops every few minutes",
        source="laptops.example.org",
        url="https://laptops.example.org/t/0",
        before="This laptop has served me well for years. It came from Lenovo with Windows 10.",
        after="The card is from Intel. Other laptops in the room are fine, so I doubt that it is the router.",
        guesses=[Span(19, 31, "PLATFORM"), Span(72, 79, "APPLICATION")],
    )
    label(guessed, "Second", "Third")
    sentence = page.locator("#sentence")
    drag(page, "ThinkPad", "T480")
    photograph(page, "label")
    press(page, "3 g")
    expect(page.get_by_role("dialog")).to_contain_text(project.guidelines()[:40])
    photograph(page, "guidelines")
    press(page, "s g Enter", "Saved")
    expect(sentence).to_have_text("Second")

    press(page, "s", "Skipped")
    expect(sentence).to_have_text("Third")
    press(page, "u", "Undone")
    expect(sentence).to_have_text("Second")
    press(page, "b")
    expect(page.locator("#sentence mark")).to_have_count(3)
    press(page, "s", "Left as it was")
    expect(sentence).to_have_text("Second")
    press(page, "b")
    expect(page.locator("#saved")).to_be_visible()
    press(page, "ArrowUp Delete Enter", "Saved")

    assert marked(project) == [[("Ubuntu 22.04", "PLATFORM"), ("ThinkPad T480", "HARDWARE")]]
    assert project.labels.counts().skipped == 0


def test_a_label_that_a_dead_server_missed_stays_on_the_page(page, label, project, start, log_in):
    server = label("Firefox hangs", "Second")
    expect(page.locator("#counts")).to_contain_text("0 by you")
    page.wait_for_load_state("networkidle")
    server.kill()
    server.wait()

    press(page, "ArrowRight 1 Enter", "Not saved")
    expect(page.locator("#sentence mark")).to_have_text("Firefox")
    expect(page.get_by_role("alert")).to_contain_text("does not answer")

    start("annotate", "--project", project.store.folder, port=server.url.rpartition(":")[2])
    press(page, "Enter")
    with page.expect_popup() as opened:
        page.get_by_role("link", name="Log in").click()
    log_in(opened.value, server.url)
    press(page, "Enter", "Saved")

    assert marked(project) == [[("Firefox", "APPLICATION")]]


def test_a_new_project_finishes_a_round_gets_the_next_queue_and_exports(
    page, start, forum, tmp_path, password, log_in
):
    Accounts.at(tmp_path).add("ada", password)
    server = start("annotate", forum, "--project", tmp_path, "--batch", 6, "--held-out", 3)
    page.goto(server.url)
    photograph(page, "login")
    log_in(page, server.url)

    seen = []
    for count in range(1, 11):  # The first queue holds nine.
        expect(page.locator("#sentence")).to_be_visible(timeout=120_000)
        seen.append(page.locator("#sentence").text_content())
        press(page, "Enter")
        expect(page.locator("#counts")).to_contain_text(f"{count} by you")
    assert len(set(seen)) == 10

    page.get_by_role("link", name="Progress", exact=True).click()
    Project(tmp_path).rounds.wait()
    expect(page.get_by_role("heading", name="Log of round 1 (done)")).to_be_visible()
    expect(page.locator(".log")).to_contain_text("Queueing 6 sentences")
    expect(page.locator(".curve.overall circle")).to_have_count(2)
    photograph(page, "progress")

    page.get_by_role("link", name="Project").click()
    page.get_by_label("New class").fill("file system")
    page.keyboard.press("Enter")
    expect(page.locator(".chip").last).to_have_text("File system")
    photograph(page, "project")
    with page.expect_download() as download:
        page.get_by_role("link", name="JSON Lines").click()
    exported = [json.loads(line) for line in download.value.path().read_text().splitlines()]
    assert sorted(each["text"] for each in exported) == sorted(seen)
