"""Random game graphs with chance, against unpruned expectiminimax: the long form of tests/chance.

python scripts/stress/chance.py --graphs 500
"""

import argparse
import collections
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2]))
from tests.chance import graphs
from tests.chance.trials import askers, check_graph

GAMES = graphs.Graph, graphs.Ranged, graphs.Undone, graphs.Noisy, graphs.CompiledRanged, graphs.CompiledNoisy


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--graphs", type=int, default=100, help="of each class")
    parser.add_argument("--seed", type=int, default=1000, help="of the first")
    options = parser.parse_args()
    for game in GAMES:
        outcomes = collections.Counter()
        with askers(is_compiled=game.__name__.startswith("Compiled")) as ask_each:
            for seed in range(options.seed, options.seed + options.graphs):
                outcomes.update(check_graph(game, seed, ask_each))
        print(
            f"{game.__name__}: {outcomes.total()} questions, all right; outcomes {dict(outcomes)}", flush=True
        )


if __name__ == "__main__":
    main()
