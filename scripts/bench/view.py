"""Plays whole games in `parsearch view` by clicks alone, in a headless Chromium, and times the clicks.

    python scripts/bench/view.py chess my_game.py "mnk --set m=15 --set n=15 --set k=5"

It needs the `test` extra, and Chromium on the PATH or in $CHROMIUM.
"""

import argparse
import random
import shlex
import statistics
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from parsearch.positions.loading import installed_games
from tests.view.browser import answered, chromium, click_a_move, is_over, opened, play_out, serving

MODES = ("play", "analyse")

# From a move's last click to the end of the frame that shows it, and of the one with the server's picture.
STOPWATCH = """() => {
  window.times = { drawn: [], confirmed: [] };
  let clicked, due = [];
  addEventListener("click", (event) => ([clicked, due] = [event.timeStamp, ["drawn", "confirmed"]]), true);
  const note = (name) => {
    if (!due.includes(name)) return;
    const began = clicked;
    due = due.filter((each) => each !== name);
    requestAnimationFrame(() => setTimeout(() => times[name].push(performance.now() - began)));
  };
  new MutationObserver((changes) => {
    note("drawn");
    if (changes.some(({ addedNodes, target }) => addedNodes[0] === target.firstChild)) note("confirmed");
  }).observe(document.getElementById("shapes"), { childList: true });
}"""


def time_clicks(page, rng, mode, moves):
    """In the analysis, each click comes while the workers search."""
    with answered(page):
        page.click("#modes [value=play]")
    with answered(page):
        page.select_option("#person", "null")
    with answered(page):
        page.click("#new")
    with answered(page):
        page.click(f"#modes [value={mode}]")
    drawn, confirmed = [], []
    while len(drawn) < moves and not is_over(page):
        page.wait_for_timeout(rng.uniform(150, 450))
        page.evaluate("times = { drawn: [], confirmed: [] }")
        click_a_move(page, rng)
        page.wait_for_function("() => times.confirmed.length")
        times = page.evaluate("times")
        drawn.append(times["drawn"][-1])
        confirmed.append(times["confirmed"][-1])
    return "  ".join(f"{statistics.median(each):4.0f} {max(each):4.0f}" for each in (drawn, confirmed))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("games", nargs="*", default=list(installed_games()), help="each with its options")
    parser.add_argument("--workers", type=int, default=2)
    parser.add_argument("--clicks", type=int, default=12, help="moves to time in each mode; 0 for none")
    parser.add_argument("--no-game", action="store_true", help="only time the clicks")
    options = parser.parse_args()
    print("Milliseconds as median and most: until a move is drawn, and until the server has confirmed it")
    with chromium() as browser:
        for game in options.games:
            words = [*shlex.split(game), "--workers", options.workers, "--time", 0.1, "--seed", 1]
            with serving(*words) as (address, _), opened(browser, address) as page:
                rng, report = random.Random(1), []
                if not options.no_game:
                    plies = len(play_out(page, rng))
                    report.append(f"{plies} plies: {page.inner_text('#status')}")
                if options.clicks:
                    page.evaluate(STOPWATCH)
                    page.click("#modes [value=analyse]")
                    page.wait_for_selector(
                        "#workers div, #status.over, #error:not([hidden])", timeout=120_000
                    )
                    report += [f"{mode} {time_clicks(page, rng, mode, options.clicks)}" for mode in MODES]
                print(f"{Path(words[0]).name:14}", " | ".join(report), flush=True)


if __name__ == "__main__":
    main()
