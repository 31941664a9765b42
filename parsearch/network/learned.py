"""`Evaluation`: what `train` has learned, and its file. docs/training.md has the format."""

from __future__ import annotations

import array
import hashlib
import json
import math
import os
from typing import Any, Self, TypeAlias

from parsearch.board.protocol import Board
from parsearch.errors import InputError
from parsearch.network import weights
from parsearch.network.inputs import HOOK
from parsearch.network.owner import Owner
from parsearch.network.weights import MAX_ROWS, MOVER_ROWS, WIDTH, Feature, Network
from parsearch.storage import writing_whole

FORMAT = 2

_MAGIC = b"parsearch evaluation\n"
_DIGEST_BYTES = 32
_LARGEST_FILE = 16 << 20
_MOST_SAMPLE_PLIES = 10_000
_ARRAYS = ("wires", "rows", "outputs")
_STORED_NAMES = {"features": "wires", "static_factor": "prior_factor", "static_scale": "prior_scale"}
_KEYS = [_STORED_NAMES.get(name, name) for name in Network._fields]  # in a file's header


class Evaluation:
    """A learned evaluation for one game. Get one from `train` or `load`."""

    def __init__(
        self, network: Network, owner: Owner, games: int = 0, seconds: float = 0, score: float | None = None
    ) -> None:
        self._network, self._owner = network, owner
        self.games, self.seconds = games, float(seconds)
        """All the training that has gone into it."""
        self.score = score
        """Its share of the points in the match after its last training; None if none was played."""

    def save(self, path: str | os.PathLike[str]) -> None:
        """A file of that name is replaced only once the new one is whole."""
        try:
            with writing_whole(path) as file:
                file.write(self._as_bytes())
        except OSError as error:
            raise InputError(
                f"cannot write {os.fspath(path)!r}: {error.strerror}; name another file"
            ) from None

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        name = repr(os.fspath(path))
        try:
            with open(path, "rb") as file:
                data = file.read(_LARGEST_FILE)
        except OSError as error:
            raise InputError(f"cannot read the evaluation {name}: {error.strerror}; check the path") from None
        if not data.startswith(_MAGIC):
            raise InputError(f"{name} is not an evaluation; name a file that `parsearch train` wrote")
        line, _, arrays = data[len(_MAGIC) : -_DIGEST_BYTES].partition(b"\n")
        try:
            header = json.loads(line)
            if header["format"] <= FORMAT:
                _require(header["format"] >= 1 and _digest(data[:-_DIGEST_BYTES]) == data[-_DIGEST_BYTES:])
                return cls._from_parts(header, arrays)
        except Exception:  # of whatever is wrong with it
            raise InputError(f"the evaluation {name} is damaged; get a whole copy, or train again") from None
        raise InputError(
            f"the evaluation {name} has format {header['format']}, and this release reads only up to "
            f"format {FORMAT}; upgrade parsearch"
        )

    def __repr__(self) -> str:
        return f"<Evaluation of {self._owner.game.name}: {self.games:,} games in {self.seconds:.0f} s>"

    def _as_bytes(self) -> bytes:
        network: dict[str, Any] = dict(zip(_KEYS, self._network, strict=True))
        if network["unit"] == 1:  # as in any game without chance
            del network["unit"]
        arrays = [network[name] for name in _ARRAYS]
        header = {
            "format": FORMAT,
            "game": self._owner.as_json(),
            "training": {"games": self.games, "seconds": self.seconds, "score": self.score},
            "network": network | dict(zip(_ARRAYS, map(len, arrays), strict=True)),
        }
        data = b"".join([_MAGIC, json.dumps(header).encode(), b"\n", *arrays])
        return data + _digest(data)

    @classmethod
    def _from_parts(cls, header: dict[str, Any], arrays: bytes) -> Self:
        parts, training = {"unit": 1.0} | header["network"], header["training"]
        for name in _ARRAYS:
            parts[name], arrays = arrays[: parts[name]], arrays[parts[name] :]
        parts["biases"] = tuple(parts["biases"])
        network = Network(*(parts[key] for key in _KEYS))
        owner = Owner.from_json(header["game"], header["format"])
        _check_network(network)
        _check_owner(owner)
        return cls(network, owner, int(training["games"]), float(training["seconds"]), training["score"])


EvaluationOrPath: TypeAlias = Evaluation | str | os.PathLike[str]


def loaded(evaluation: EvaluationOrPath | None) -> Evaluation | None:
    if evaluation is None or isinstance(evaluation, Evaluation):
        return evaluation
    if not isinstance(evaluation, str | os.PathLike):
        raise InputError(f"evaluation must be what train() returns, or its file, not {evaluation!r:.60}")
    return Evaluation.load(evaluation)


def network_for(evaluation: Evaluation, board: Board) -> Network:
    """Raises `InputError` if it is another game's."""
    owner, game = evaluation._owner, type(board)
    if difference := owner.difference(board):
        subject = f"this {game.__name__}" if game.__name__ == owner.game.name else game.__name__
        raise InputError(
            f"the evaluation was trained for {owner.game.name}, and does not fit {subject}: {difference}; "
            "train one for this game"
        )
    return evaluation._network


def owner_of(evaluation: Evaluation) -> Owner:
    return evaluation._owner


def digest_of(evaluation: Evaluation) -> str:
    """The same for two that give the same scores. Answer files keep it."""
    parts = ", ".join(f"{key}={part!r}" for key, part in zip(_KEYS, evaluation._network, strict=True))
    return _digest(f"Network({parts})".encode()).hex()[:16]


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).digest()


def _require(condition: bool) -> None:
    if not condition:
        raise ValueError


def _check_network(network: Network) -> None:
    """Compiled code trusts it with its memory, and with its 64 bits."""
    names, features = network.inputs.split(), weights.features_of(network)
    _require(network.inputs == HOOK or (bool(names) and all(name.isidentifier() for name in names)))
    _require(MOVER_ROWS <= network.row_count <= MAX_ROWS and len(network.rows) % (2 * WIDTH) == 0)
    _require(len({feature.key for feature in features} - {0}) == len(features) <= MAX_ROWS)
    _require(all(_is_sound(feature, network.row_count) for feature in features))
    outputs = array.array("h", network.outputs)
    _require(len(outputs) == 2 * WIDTH and max(map(abs, outputs)) <= weights.MAX_OUTPUT_WEIGHT)
    _require(len(network.biases) == 2 and type(network.static_scale) is float)
    _require(type(network.unit) is float and 0 < network.unit < math.inf)
    _require(0 <= network.static_scale < math.inf and math.copysign(1, network.static_scale) > 0)
    numbers = network.output_factor, network.static_factor, *network.biases
    limits = weights.MAX_OUTPUT_FACTOR, weights.MAX_STATIC_FACTOR, weights.MAX_BIAS, weights.MAX_BIAS
    _require(
        all(type(each) is int and abs(each) <= limit for each, limit in zip(numbers, limits, strict=True))
    )


def _is_sound(feature: Feature, row_count: int) -> bool:
    span, end = feature.highest - feature.lowest, feature.first_row + feature.row_count
    has_steps = 0 <= feature.shift < 63 and 0 <= span < 1 << 63 and span >> feature.shift < 64
    return has_steps and feature.first_row >= MOVER_ROWS and end <= row_count


def _check_owner(owner: Owner) -> None:
    texts = owner.game.name, *owner.shapes, *owner.game.options, *owner.game.options.values()
    _require(all(text.isprintable() for text in texts))
    _require(all(type(size) is int for shape in owner.shapes.values() if shape is not None for size in shape))
    _require(all(0 < sample.plies <= _MOST_SAMPLE_PLIES for sample in owner.game.samples))
