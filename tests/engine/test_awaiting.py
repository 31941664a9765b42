"""Searches for servers and game loops: awaited, cancelled and polled."""

import asyncio
import time

import pytest

from parsearch import AlphaBetaMemoryPlayer, Engine, InputError, RandomPlayer
from tests.cluster.games import Broken, Maze
from tests.players.pile import Pile


@pytest.mark.parametrize("workers", [1, 2])
def test_several_at_once_give_the_answers_of_one_at_a_time(workers):
    boards = [Maze(state) for state in range(1, 40)]

    async def at_once():
        return await asyncio.gather(*(engine.search_async(board, depth=3, seed=0) for board in boards))

    with Engine(workers, 4) as engine:
        results = asyncio.run(at_once()), [engine.search(board, depth=3, seed=0) for board in boards]
    first, second = ([(result.move, result.score) for result in each] for each in results)
    assert first == second


@pytest.mark.parametrize("pause", [0, 0.1])
def test_cancelling_frees_the_only_worker(pause):
    async def cancel_and_ask():
        endless = asyncio.create_task(player.choose_move_async(Maze()))
        await asyncio.sleep(pause)
        endless.cancel()
        with pytest.raises(asyncio.CancelledError):
            await endless
        return await asyncio.wait_for(player.choose_move_async(Pile(7)), 60)

    with AlphaBetaMemoryPlayer(time=3600) as player:
        assert asyncio.run(cancel_and_ask()) == 3


def test_errors_and_finished_games_come_back_as_from_a_blocking_search():
    with Engine(1, 0) as engine:
        with pytest.raises(KeyError, match="no such score"):
            asyncio.run(engine.search_async(Broken(), depth=2))
        with pytest.raises(InputError, match="depth"):
            asyncio.run(engine.search_async(Maze(), depth=0))
        assert asyncio.run(engine.search_async(Pile(0))).outcome == "loss"


def test_any_player_can_be_awaited():
    assert asyncio.run(RandomPlayer().choose_move_async(Pile(1))) == 1


def test_polling_gives_the_latest_depth_and_at_last_the_result(tmp_path):
    with Engine(1, 0) as engine:
        analysis, depths = engine.analyse(Maze(folder=tmp_path)), [0]
        while depths[-1] < 4:
            if result := analysis.poll():
                depths.append(result.depth)
                (tmp_path / "go").touch()
            time.sleep(0.002)
        assert not analysis.done
        analysis.stop()
        final = analysis.result()
        assert analysis.done
        assert analysis.poll() == final
        assert [*depths, final.depth] == sorted([*depths, final.depth])
