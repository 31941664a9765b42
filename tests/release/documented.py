"""The Python names that the user docs show, each class with the members that they show for it."""

_WITH = "__enter__ __exit__"

EXPORTS = {
    "parsearch": {
        "search": "",
        "solve": "",
        "perft": "",
        "match": "",
        "train": "",
        "compiled": "",
        "Board": """turn legal_moves play outcome evaluate network_inputs scored move_value clone undo
            hash_is_injective worth_storing symmetries transform transform_move noisy_moves is_forcing
            play_null_move selective_without score_bounds solving_moves reset_lead plies_to_end
            solves_with_evaluation rules_id repetition reversible_plies chances score_range format_move
            parse_move read_position __str__ record_start record_tags record_move colours perft_leaves""",
        "Repetition": "",
        "HashableArray": "clone __getitem__ __setitem__ __eq__ __hash__",
        "Derived": "",
        "Int8": "",
        "Int16": "",
        "Int32": "",
        "UInt64": "",
        "Engine": f"search search_async solve analyse search_each solve_each stop close {_WITH}",
        "Analysis": "poll stop result done __iter__",
        "Line": "move pv outcome score plies",
        "Result": """move pv outcome score plies lines bounds depth nodes evaluations selective seconds
            workers compiled table table_missing""",
        "Evaluation": "save load games seconds score",
        "Player": "choose_move choose_move_async",
        "ParallelPlayer": f"last_result workers with_workers remaining warm_up new_game close {_WITH}",
        "AlphaBetaMemoryPlayer": f"last_result remaining warm_up new_game close {_WITH}",
        "AlphaBetaPlayer": f"last_result remaining warm_up new_game close {_WITH}",
        "RandomPlayer": "",
        "HumanPlayer": "",
        "MatchResult": """pairs games wins draws losses score elo elo_low elo_high capped forfeits
            distinct_games first_player_score mean_plies min_plies max_plies played""",
        "ParsearchError": "",
        "InputError": "",
        "GameError": "",
        "SearchError": "",
    },
    "parsearch.adapters.easyai": {"as_board": ""},
    "parsearch.adapters.openspiel": {"as_board": "", "Bot": ""},
    "parsearch.games.chess": {"Chess": ""},
    "parsearch.games.connect4": {"Connect4": ""},
    "parsearch.games.draughts": {"Draughts": ""},
    "parsearch.games.einstein": {"EinStein": ""},
    "parsearch.games.kalah": {"Kalah": ""},
    "parsearch.games.mnk": {"MNK": "", "TicTacToe": ""},
    "parsearch.games.othello": {"Othello": "shortcut_empties"},
    "parsearch.games.ur": {"Ur": ""},
}

NOT_BUILT_BY_USERS = {"Analysis", "Board", "Evaluation", "Line", "MatchResult", "Player", "Result"}
BASES = {"Board", "Player", "Bot", "ParsearchError", "ValueError", "RuntimeError"}
"""Those that the docs say a class derives from."""
