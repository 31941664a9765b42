"""`parsearch view`."""

from __future__ import annotations

import contextlib
import sys
import threading
from typing import Annotated

from typer import Option

from parsearch.cli import opponent, options
from parsearch.cli.display import say, tell
from parsearch.engine.request import check_count
from parsearch.engine.root import check_turn
from parsearch.extras import import_extra
from parsearch.positions.loading import load_game
from parsearch.positions.saving import SavedGames

_LOOPBACK = "127.0.0.1"


def command(
    game: options.Game,
    position: options.Position = None,
    port: Annotated[int, Option(metavar="N", help="By default, any that is free.", show_default=False)] = 0,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Where to listen. 0.0.0.0 lets anybody on your network play.")
    ] = _LOOPBACK,
    no_browser: Annotated[bool, Option("--no-browser", help="Only print the page's address.")] = False,
    side: opponent.SideOption = opponent.Side.FIRST,
    depth: options.Depth = None,
    time: options.Time = None,
    nodes: options.Nodes = None,
    ponder: opponent.Ponder = False,
    skill: opponent.Skill = None,
    evaluation: options.EvaluationFile = None,
    book: options.BookFile = None,
    tablebase: options.TablebaseFile = None,
    seed: options.Seed = None,
    workers: options.Workers = None,
    table_mb: options.TableMb = None,
    plain: options.Plain = False,
    settings: options.Settings = None,
    save: options.Save = None,
) -> None:
    """Play and analyse in a browser, and step through the tree of a small search."""
    import asyncio
    import webbrowser

    import_extra("tornado.websocket", library="tornado", extra="web")
    from parsearch.view import server
    from parsearch.view.session import Session

    check_count("--port", port, least=0, most=65535)
    with contextlib.redirect_stdout(sys.stderr):  # the address comes first, whatever the game's file prints
        rules, start = load_game(game, settings), options.position_text(position)
        board = rules.board(start)
    check_turn(board)
    player = opponent.player_for(
        board,
        evaluation,
        book,
        tablebase,
        depth=depth,
        time=time,
        nodes=nodes,
        ponder=ponder,
        skill=skill,
        seed=seed,
        workers=workers,
        table_mb=table_mb,
        compile=not plain,
    )
    with player:
        saved = None if save is None else SavedGames(save, rules, settings or (), start)
        host = host or _LOOPBACK  # an empty name would mean every address
        sockets = server.listen(host, port)
        say(address := server.address_of(host, sockets))
        tell("Ctrl-C ends it.")
        session = Session(rules, settings or (), start, player, side.drawn(seed).turn_on(board), saved)
        if not no_browser:  # a browser for the terminal would not return
            threading.Thread(target=webbrowser.open, args=(address,), daemon=True).start()
        asyncio.run(server.serve(session, host, sockets))
