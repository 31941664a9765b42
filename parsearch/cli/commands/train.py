"""`parsearch train`."""

from __future__ import annotations

from pathlib import Path
from typing import Annotated

from typer import Option

from parsearch.bench.charts import check_plot_path
from parsearch.cli import options
from parsearch.cli.display import say, tell
from parsearch.cli.output_file import check_replaceable
from parsearch.cli.supervision import supervised
from parsearch.errors import InputError
from parsearch.network.learned import Evaluation, loaded
from parsearch.positions.loading import load_board
from parsearch.training.curve import draw
from parsearch.training.trainer import Training

_OUTPUT_HELP = "Write the evaluation here. If the file holds one, the training goes on from it."


def command(
    game: options.Game,
    position: options.Position = None,
    *,
    output: Annotated[Path, Option(metavar="FILE", help=_OUTPUT_HELP)],
    time: Annotated[float, Option(metavar="SECONDS", help="Train for this long.")] = 60,
    evaluation: Annotated[Path | None, Option(metavar="FILE", help="Go on from this one instead.")] = None,
    plot: Annotated[
        Path | None, Option(metavar="PATH", help="Draw its strength over time in this file.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Seeds the first weights and the random moves.")] = 0,
    workers: options.Workers = None,
    plain: options.Plain = False,
    cluster: options.Cluster = None,
    settings: options.Settings = None,
) -> None:
    """Learn an evaluation from games that the engine plays against itself.

    Use it with --evaluation in search and play. Ctrl-C keeps what has been learned.
    """
    board = load_board(game, settings, options.position_text(position))
    earlier = _earlier_in(output)
    start = loaded(evaluation) or earlier
    if plot is not None:
        check_plot_path(plot)
    with options.named_as_options():
        training = Training(board, time, seed, start, workers, not plain, cluster)

    def save() -> None:
        if training.latest is not None:
            training.latest.evaluation.save(output)

    try:
        supervised(lambda: training.learn(tell, on_report=save))
        save()
        result = supervised(lambda: training.judge(say))
    except KeyboardInterrupt:
        save()
        tell(f"interrupted; {output} has what was learned" if training.latest else "interrupted at the start")
        raise
    if earlier is not None and start is earlier and result.elo_high < 0:
        earlier.save(output)
        say(f"{output} keeps the evaluation that it had.")
    else:
        save()
        say(f"Wrote {output}")
    if plot is not None and training.latest is not None:
        tell(f"Playing {len(training.milestones)} more matches for the plot")
        matches = supervised(lambda: {each.seconds: training.match_of(each) for each in training.milestones})
        draw(plot, type(board).__name__, matches | {training.latest.seconds: result})


def _earlier_in(output: Path) -> Evaluation | None:
    """Refuses now a file that could not be written, or that is not ours to replace."""
    if not check_replaceable(output):
        return None
    try:
        return Evaluation.load(output)
    except InputError as error:
        raise InputError(f"{str(error).rpartition(';')[0]}; remove it, or choose another --output") from None
