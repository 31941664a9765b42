"""The page, in a real headless Chromium. scripts/bench/view.py plays whole games of the larger ones."""

import contextlib
import http.client
import os
import random
import re
import time
from urllib.parse import urlsplit

import psutil
import pytest
from playwright.sync_api import expect

import parsearch
from parsearch.cli.app import run
from parsearch.games.mnk import TicTacToe
from parsearch.positions.loading import installed_games
from tests.view import games
from tests.view.browser import CHROMIUM, PHONE, answered, chromium, is_over, opened, play_out, serving

QUICK = ("--plain", "--workers", 1, "--depth", 2, "--seed", 1)
expect.set_options(timeout=60_000)


@pytest.fixture(scope="module")
def browser():
    if CHROMIUM is None and not os.environ.get("NEEDS_CHROMIUM"):
        pytest.skip("Chromium is not on the PATH, nor in $CHROMIUM")
    with chromium() as browser:
        yield browser


def own(name):
    return f"{games.__file__}:{name}"


def cell(page, name):
    return page.locator(f'#cells [aria-label="{name}"]')


def moves(page):
    return page.locator("#plies button")


def press(page, name):
    with answered(page):
        page.get_by_role("button", name=name, exact=True).click()


def test_a_game_with_no_drawing_is_played_by_clicks_and_saved(browser, tmp_path):
    record = tmp_path / "games.pgn"
    with serving(own("Shuffled"), *QUICK, "--save", record) as (address, _), opened(browser, address) as page:
        cell(page, "4").click()
        expect(moves(page)).to_have_count(2)
        expect(moves(page).first).to_have_text("4")
        press(page, "Undo")
        expect(moves(page)).to_have_count(0)
        played = play_out(page, random.Random(1))
        board = games.Undrawn()
        board.read_position(" ".join(played))
        verdict = "A draw" if board.outcome() == 0 else "You win" if board.turn else "The engine wins"
        expect(page.locator("#status")).to_have_text(verdict)

        press(page, "New game")
        page.click("#files")
        expect(page.locator("#dialog")).to_be_visible()
        with answered(page):
            page.set_input_files("#file", record)
        expect(moves(page)).to_have_text(played)
    assert record.read_text().count("[Event") == 1


def test_chess_on_a_phone_by_touch_keys_text_and_list(browser):
    start = "4k3/P7/8/8/8/8/8/4K2R w K - 0 1"
    with serving("chess", start, *QUICK) as (address, _), opened(browser, address, PHONE) as page:
        with answered(page):
            page.select_option("#person", "null")
        cell(page, "a7").tap()
        cell(page, "a8").tap()
        expect(page.locator("#choices button")).to_have_count(4)
        press(page, "a7a8n")

        cell(page, "e8").focus()
        with answered(page):
            for key in ("Enter", "ArrowDown", "Enter"):
                page.keyboard.press(key)
        page.fill("#typed", "Ke3")
        page.keyboard.press("Enter")
        expect(page.locator("#error")).to_contain_text("Ke3")
        page.fill("#typed", "O-O")
        with answered(page):
            page.keyboard.press("Enter")
        page.select_option("#listed", label="e7d6")
        expect(moves(page)).to_have_text(["a7a8n", "e8e7", "e1g1", "e7d6"])
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]

        page.click("#files")
        expect(page.locator("#text")).to_have_value(f"{start} a7a8n e8e7 e1g1 e7d6")
        with page.expect_download() as download:
            page.click("#save-record")
        assert "1. a8=N Ke7 2. O-O Kd6 *" in download.value.path().read_text()
        page.fill("#text", "1. e4 e5 2. Nf3")
        press(page, "Load this text")
        expect(moves(page)).to_have_text(["e2e4", "e7e5", "g1f3"])


def test_a_pass_an_extra_turn_and_a_roll_that_undo_does_not_change(browser):
    with serving("ur", "4 0-4 0", *QUICK) as (address, _), opened(browser, address) as page:
        press(page, "pass")
        assert not is_over(page)
        played = moves(page).all_text_contents()
        expect(page.locator("#status")).to_have_text(f"Your move · rolled {played[-1]}")
        press(page, "Undo")
        press(page, "pass")
        expect(moves(page)).to_have_text(played)


def test_the_analysis_has_every_moves_value_and_its_lines_can_be_followed(browser):
    board = TicTacToe()
    board.read_position("b2 b1")
    exact = parsearch.solve(board, all_moves=True, workers=1, compile=False).lines
    verdicts = [f"win in {line.plies}" if line.plies else line.outcome for line in exact]
    with serving("tictactoe", *QUICK) as (address, _), opened(browser, address) as page:
        press(page, "Analyse")
        page.click("#files")
        page.fill("#text", "b2 b1")
        press(page, "Load this text")
        expect(page.locator("#lines .value")).to_have_text(verdicts)
        expect(page.locator("#lines .proof")).to_have_text(["proven"] * 7)
        expect(page.locator("#values .win")).to_have_count(6)
        press(page, "Solve")
        expect(page.locator("#lines .proof")).to_have_text(["solved"] * 7)
        expect(page.locator("#workers div")).to_have_count(1)
        expect(page.locator("#chart polyline")).to_have_attribute("points", re.compile(r"^\S+ \S+ \S+$"))

        line = page.locator("#lines li").first.locator("button")
        texts = line.all_text_contents()
        line.nth(1).click()
        expect(moves(page)).to_have_text(["b2", "b1", *texts])
        expect(page.locator('#plies [aria-pressed="true"]')).to_have_text(texts[1])
        press(page, "To the end")
        expect(page.locator("#status")).to_have_text("First player wins")
        press(page, "Back to the game")
        expect(moves(page)).to_have_text(["b2", "b1"])


@pytest.mark.parametrize("kind", ["book", "tablebase"])
def test_a_files_proofs_are_marked(browser, kind, tmp_path):
    board, path = games.Undrawn(), tmp_path / kind
    board.read_position("4 0 8")
    if kind == "book":
        parsearch.solve(board, all_moves=True, book=path, workers=1)
    else:
        parsearch.build_tablebase(board, workers=1).save(path)
    with serving(own("Undrawn"), "4 0 8", *QUICK, f"--{kind}", path) as (address, _):  # noqa: SIM117
        with opened(browser, address) as page:
            press(page, "Analyse")
            expect(page.locator("#lines .proof")).to_have_text([kind] * 6)


def test_the_textbooks_tree_can_be_stepped_through(browser):
    with serving(own("Textbook"), *QUICK) as (address, _), opened(browser, address) as page:
        press(page, "Tree")
        expect(page.locator("#ladder b")).to_have_text(["7", "5", "8", "8", "8"])
        expect(page.locator("#tree .cut s")).to_have_text(["4", "6"])
        page.click("#step-first")
        for _ in range(8):
            page.keyboard.press("ArrowRight")
        expect(page.locator("#story")).to_have_text(
            "B returns ≤ 2, and cuts off 2 moves · 4 evaluations so far"
        )
        expect(page.locator("#shapes")).to_contain_text("B")
        page.locator("#ladder button").nth(2).click()
        expect(page.locator("#passes button")).to_have_text(["depth 1", "depth 2"])


def test_a_notebooks_tree_can_be_stepped_through(browser):
    with contextlib.closing(browser.new_page()) as page:
        markup = parsearch.search_tree(games.Textbook(), 2)._repr_html_()
        page.evaluate("markup => document.body.innerHTML = markup", markup)  # as a notebook puts it in
        values, slider = page.locator(".visit b:visible"), page.get_by_role("slider")
        slider.press("Home")
        expect(page.locator(".visit:visible")).to_have_count(1)
        for _ in range(5):
            slider.press("ArrowRight")
        expect(values).to_have_text(["3", "3", "12", "8"])
        expect(page.locator(".cut")).to_be_hidden()
        slider.press("ArrowRight")
        expect(values).to_have_text(["3", "3", "12", "8", "≤ 2", "2"])
        expect(page.locator(".cut:visible")).to_have_text("cut off: 4 6")
        expect(page.locator("output")).to_have_text("7")


def test_text_stays_text_and_a_games_errors_leave_the_server_running(browser):
    with serving(own("Unruly"), *QUICK) as (address, _), opened(browser, address) as page:
        with answered(page):
            page.select_option("#person", "null")
        for move, error in (("raise", f"KeyError: '{games.MARKUP}'"), ("exit", "the game has left")):
            press(page, move)
            expect(page.locator("#error")).to_contain_text(error)
            expect(page.locator("#error")).to_contain_text("games.py")
        press(page, "Analyse")
        expect(page.locator("#error")).to_be_visible()
        press(page, "Play")
        press(page, games.MARKUP)
        expect(moves(page)).to_have_text([games.MARKUP])
        expect(page.locator("#shapes")).to_contain_text(games.MARKUP)
        assert (page.locator("img").count(), page.title()) == (1, "Unruly")


def test_closing_the_last_tab_stops_the_search(browser):
    with serving("connect4", *QUICK) as (address, process):
        with opened(browser, address) as page:
            press(page, "Analyse")
            expect(page.locator("#lines li")).to_have_count(7)
        server, deadline = psutil.Process(process.pid), time.monotonic() + 30
        while server.cpu_percent(0.4) > 3:
            assert time.monotonic() < deadline
        assert process.poll() is None


def test_it_answers_no_other_site_or_name_and_serves_only_its_page():
    def status(path, **headers):
        connection = http.client.HTTPConnection(place.hostname, place.port)
        connection.request(
            "GET", path, headers={name.replace("_", "-"): text for name, text in headers.items()}
        )
        try:
            return connection.getresponse().status
        finally:
            connection.close()

    upgrade = {"Upgrade": "websocket", "Connection": "Upgrade", "Sec_WebSocket_Version": "13"}
    upgrade["Sec_WebSocket_Key"] = "A" * 22 + "=="
    with serving("tictactoe", *QUICK) as (address, _):
        place = urlsplit(address)
        assert place.hostname == "127.0.0.1"
        assert status("/") == status("/page.js", Host=f"localhost:{place.port}") == 200
        assert status("/socket", Origin=address.rstrip("/"), **upgrade) == 101
        for origin in ("http://other.invalid", "http://127.0.0.1:1", "null"):
            assert status("/", Origin=origin) == status("/socket", Origin=origin, **upgrade) == 403
        name = f"other.invalid:{place.port}"
        assert (
            status("/", Host=name) == status("/socket", Host=name, Origin=f"http://{name}", **upgrade) == 403
        )
        assert status("/../server.py") == status("/%2e%2e/server.py") == 404
        assert run(["view", "tictactoe", "--port", str(place.port), "--no-browser"]) == 2


@pytest.mark.slow
@pytest.mark.timeout(900)
@pytest.mark.parametrize("name", installed_games())
def test_a_whole_game_by_clicks(browser, name):
    with serving(name, *QUICK) as (address, _), opened(browser, address) as page:
        played = play_out(page, random.Random(1))
    board = installed_games()[name].load()()
    board.read_position(" ".join(played))
    assert board.outcome() is not None
