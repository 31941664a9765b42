import pytest

from parsearch import (
    Engine,
    Evaluation,
    GameError,
    InputError,
    ParallelPlayer,
    RandomPlayer,
    match,
    perft,
    search,
    solve,
    train,
)
from parsearch.check.checker import check
from parsearch.games.ur import Ur
from parsearch.matches.playing import Pairing, Side, play_pair
from parsearch.positions.expected import Expected, check_solve
from parsearch.positions.loading import load_game
from parsearch.positions.reader import read_entries
from parsearch.search.chance import deepening as expecting
from parsearch.tablebase import sweeps, workspace
from tests.chance import games
from tests.chance.games import CompiledRace, Duel, Race, after
from tests.players.pile import Pile
from tests.sampling import quick_one_in

pytestmark = pytest.mark.usefixtures("unoptimised")

BOTH = pytest.mark.parametrize("race", [Race, CompiledRace])


@pytest.fixture(scope="module")
def engine():
    with Engine(1, 8) as engine:
        yield engine


@pytest.fixture
def impatient(monkeypatch):
    """Shortens the look for an answer beside an endless line, where there is none to find."""
    monkeypatch.setattr(expecting, "_ENDLESS_GAME_BUDGET", 5)


def facts(result):
    return result.move, result.score, result.outcome


@BOTH
def test_where_chance_moves_next_there_is_a_score_and_no_move(engine, race):
    result = engine.search(race(), depth=1)
    assert (result.move, result.pv, result.outcome, len(result.lines)) == (None, (), None, 1)
    assert result.score == pytest.approx((1 * 2 + 2 * 3 + 3 * 4) / 6 / 7, abs=1e-15)


@BOTH
def test_the_horizon_comes_before_the_next_roll(engine, race):
    result = engine.search(after(race(), "3"), depth=1)
    assert (result.pv, result.score) == (("far",), 4 / 7)


@BOTH
def test_a_results_size_counts_though_the_game_is_not_scored(engine, race):
    board = after(race(), "3 far 1 near 2")
    assert facts(engine.search(board, depth=1)) == facts(engine.solve(board)) == ("far", 2, "win")
    assert facts(engine.search(after(board, "far"), depth=1)) == (None, -2, "loss")


def test_a_timed_search_ends_at_a_sure_win_if_the_range_says_that_none_is_better(engine):
    class Ranged(Race):
        score_range = (-2, 2)

    result = engine.search(after(Ranged(), "3 far 1 near 2"), time=1000, selective=True)
    assert (result.depth, result.outcome, result.selective) == (1, "win", False)


@pytest.mark.parametrize("duel", quick_one_in(2, [Duel, games.CompiledDuel, games.WideDuel]))
def test_an_endless_game_gets_bounds_under_a_limit(engine, duel):
    result = engine.solve(duel(), time=1000)
    lowest, highest = result.bounds or (result.score, result.score)
    assert lowest - 1e-15 <= 0.2 <= highest + 1e-15
    assert (highest - lowest < 1e-14, result.outcome) == (True, None)


@pytest.mark.slow
def test_without_a_limit_an_endless_game_that_does_not_fit_gets_the_reason(engine, impatient, monkeypatch):
    monkeypatch.setattr(workspace, "_USABLE", 1e-6)
    with pytest.raises(GameError, match=r"may go on for ever.*give it a time limit$"):
        engine.solve(Ur())


@pytest.mark.parametrize("seed", range(3))
def test_an_endless_line_that_does_not_matter_hides_no_answer(engine, seed):
    board = games.DuelWithAClaim()
    assert facts(engine.solve(board, seed=seed)) == ("hit", 1, "win")
    assert engine.solve(board, seed=seed, all_moves=True, time=1000).move == "hit"


def test_a_player_does_not_put_off_a_sure_win():
    board = games.Walk()
    with ParallelPlayer(nodes=3000, workers=1, seed=0) as player:
        for _ in range(4):
            board.play(player.choose_move(board))
            after(board, "flip heads")
    assert board.square == 4


def test_a_game_without_chance_may_have_an_attribute_of_that_name(engine):
    board = Pile(5)
    board.chances = 3
    assert engine.solve(after(board, "1")).outcome == "loss"


@pytest.mark.slow
def test_without_a_range_there_are_no_bounds_to_give(engine, impatient, monkeypatch):
    monkeypatch.setattr(sweeps, "MOST_SWEEPS", 50)  # of the millions that this game would take
    with pytest.raises(GameError, match=r"for ever.*score_range"):
        engine.solve(games.LongDuelWithoutRange(), time=1000)


def test_a_repetition_rule_ends_the_game(engine):
    assert engine.solve(games.DuelToRepetition()).score == pytest.approx(13 / 81, abs=1e-15)


def test_chance_that_never_lets_a_player_move_is_named(engine):
    with pytest.raises(GameError, match="only so often in a row"):
        engine.search(games.EndlessRolls(), depth=2)
    with pytest.raises(GameError, match="only so often in a row"):
        perft(games.EndlessRolls(), 2)


def test_questions_that_have_no_answer():
    with pytest.raises(InputError, match="drop weak"):
        solve(Race(), weak=True, workers=1)
    for player in (RandomPlayer(), ParallelPlayer(depth=1, workers=1)):
        with pytest.raises(InputError, match="chance moves next"):
            player.choose_move(Race())
    with pytest.raises(InputError, match=r"move 3: 'far' is not an event of chance.*1 2 3"):
        after(Race(), "3 far far")


def faulty(**members):
    return type("Faulty", (Race,), members)


FAULTS = [
    (faulty(chances=lambda self: [] if self.die else [(1, 1), (2, 0)]), "chances", "gives 2 the weight 0"),
    (faulty(chances=lambda self: [] if self.die else [(1, "1")]), "chances", "the weight '1'"),
    (faulty(chances=lambda self: [] if self.die else [1, 2]), "chances", r"gave 1; give \(event, weight\)"),
    (faulty(chances=lambda self: {} if self.die else {1: 1}), "chances", r"items\(\)"),
    (faulty(score_range=(-1, 1)), "range", r"outcome\(\) returned -2; that is outside its score_range"),
    (faulty(score_range=(1, -1)), "range", "the lowest score and the highest"),
    (faulty(evaluate=lambda self: float("inf")), "range", "averages its scores"),
]


@pytest.mark.parametrize(("game", "kind", "words"), FAULTS)
def test_a_search_and_check_both_name_a_mistake(engine, game, kind, words):
    with pytest.raises(GameError, match=words):
        engine.search(game(), depth=4)
    faults = check(game, games=5, compile=False).faults
    assert any(fault.kind == kind for fault in faults)


def test_compiled_code_stops_at_a_bad_weight_with_pythons_words(engine):
    with pytest.raises(GameError, match="the weight -1"):
        engine.search(games.LateBadWeight(), depth=30)


@pytest.mark.parametrize("game", [Race, CompiledRace, Duel])
@pytest.mark.slow
def test_check_passes_a_sound_game(game):
    assert check(game, games=5).faults == ()


def test_check_points_from_random_to_chances():
    (fault,) = check(games.RollsInPlay, games=5).faults
    assert "list every event in chances()" in fault.message


@BOTH
def test_perft_counts_moves_for_the_depth_and_every_event_before_them(race):
    assert [perft(race(99), depth) for depth in range(4)] == [1, 6, 36, 216]
    assert perft(after(race(99), "1"), 2) == 12


def test_both_games_of_a_pair_get_the_same_dice_by_their_weights():
    sides = [Side(Race(300), player) for player in (RandomPlayer(), ParallelPlayer(depth=1, workers=1))]
    first, second = play_pair(sides, Pairing((), 1, 2), max_plies=150).games
    assert first.moves != second.moves
    assert first.moves[::2] == second.moves[::2]
    assert (len(first.moves), first.end) == (300, "ply cap")
    assert first.moves.count("1") < first.moves.count("2") < first.moves.count("3")


def test_a_search_beats_random_moves_and_a_seed_repeats_the_match():
    with ParallelPlayer(depth=3, workers=1) as player:
        results = [
            match(CompiledRace(20), player, RandomPlayer(), pairs=20, seed=1, jobs=1) for _ in range(2)
        ]
    assert results[0].score == results[1].score > 0.6


def test_a_player_ponders_through_a_roll():
    with ParallelPlayer(depth=3, workers=1, ponder=True) as player:
        board = after(Race(), "1")
        board.play(player.choose_move(board))
        assert player.choose_move(after(board, "1 near 3")) in ("far", "near")


@pytest.mark.parametrize("position", ["", "2"])
def test_a_book_changes_no_answer_and_spares_the_second_solve(tmp_path, position):
    board = after(CompiledRace(60), position)
    fresh, first, second = (
        solve(board, workers=1, seed=0, book=book) for book in (None, tmp_path / "book", tmp_path / "book")
    )
    assert facts(fresh) == facts(first) == facts(second)
    assert second.nodes < first.nodes / 10


@pytest.mark.slow
def test_a_learned_evaluation_is_in_the_unit_of_results_and_keeps_the_promise(tmp_path):
    train(CompiledRace(12), time=1, workers=1, progress=False).save(tmp_path / "race.eval")
    evaluation = Evaluation.load(tmp_path / "race.eval")
    for position in ("3", "3 far 1 near 3 far 1 near"):
        board = after(CompiledRace(12), position)
        found = [
            facts(
                search(
                    board, depth=1 + bool(position[1:]), seed=0, evaluation=evaluation, workers=1, compile=x
                )
            )
            for x in (False, True)
        ]
        assert found[0] == found[1]
        assert found[0][1] == pytest.approx(solve(board, workers=1).score, abs=0.6)


def test_a_file_takes_a_last_number_for_a_roll_and_a_rounded_score_for_right(tmp_path):
    (tmp_path / "positions").write_text("3 far 1 near 2\t+2\n1 far 2\n1 near\t8e-05\n")
    with (tmp_path / "positions").open("rb") as file:
        entries = list(read_entries(file, "positions", load_game("tests.chance.games:Race")))
    assert [(each.board.die, each.expected.score) for each in entries] == [(2, 2), (2, None), (0, 8e-05)]
    answer = {"score": 14 / 3, "outcome": None, "bounds": None, "lines": []}
    for score, is_right in ((4.66667, True), (4.667, False)):
        ((agrees, _),) = check_solve(Expected(score=score), answer, weak=False, scored=True, is_expected=True)
        assert agrees == is_right


def test_a_third_value_of_turn_points_to_the_docs(engine):
    class ThreePlayers(Race):
        def play(self, move):
            super().play(move)
            self.turn = 2

    with pytest.raises(GameError, match='"One player, or many" in docs'):
        engine.search(ThreePlayers(), depth=2)
