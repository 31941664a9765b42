"""`parsearch view` in a process of its own, and a headless Chromium that plays in it."""

import contextlib
import os
import shutil
import subprocess
import sys

from playwright.sync_api import sync_playwright

CHROMIUM = os.environ.get("CHROMIUM") or next(
    filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None
)
DESKTOP = {"viewport": {"width": 1200, "height": 820}}
PHONE = {"viewport": {"width": 375, "height": 740}, "has_touch": True, "is_mobile": True}
CLICKABLE = "#cells rect, #choices button"


@contextlib.contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-gpu", "--disable-quic"]
        )
        with contextlib.closing(browser):
            yield browser


@contextlib.contextmanager
def serving(*arguments):
    """Gives the page's address, and the process."""
    command = [sys.executable, "-m", "parsearch", "view", *map(str, arguments), "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip(), process
        finally:
            process.terminate()


@contextlib.contextmanager
def opened(browser, address, screen=DESKTOP):
    """The page must raise no error, and ask no other host for anything."""
    with contextlib.closing(browser.new_context(**screen)) as context:
        page, faults = context.new_page(), []
        page.on("pageerror", faults.append)
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: address in request.url or faults.append(request.url))
        page.goto(address)
        page.wait_for_selector("body[data-revision]")
        yield page
        assert faults == []


def revision(page):
    return page.get_attribute("body", "data-revision")


@contextlib.contextmanager
def answered(page):
    """Waits for the server's answer to what the block does."""
    before = revision(page)
    yield
    page.wait_for_selector(f'body:not([data-revision="{before}"])', state="attached")


def click(page, element):
    """With the mouse, and without Playwright's waits, which a long game cannot afford."""
    element.evaluate("element => element.scrollIntoView({block: 'nearest'})")
    box = element.bounding_box()
    page.mouse.click(box["x"] + box["width"] / 2, box["y"] + box["height"] / 2)


def click_a_move(page, rng):
    """Any move: on cells while they narrow the choice, and on a button where they do not."""
    with answered(page):
        for _ in range(20):
            is_begun = page.query_selector("#cells .chosen")
            targets = page.query_selector_all("#cells .next" if is_begun else CLICKABLE)
            click(page, rng.choice(targets or page.query_selector_all("#choices button")))
            if not page.query_selector("#cells .chosen"):
                return
        raise AssertionError("twenty clicks made no move")


def is_over(page):
    """Waits until that is so, or until the person can move."""
    page.wait_for_selector(f"#status.over, {CLICKABLE}", timeout=120_000)
    return page.query_selector("#status.over") is not None


def play_out(page, rng):
    """Returns the moves."""
    while not is_over(page):
        click_a_move(page, rng)
    return page.locator("#plies button").all_text_contents()
