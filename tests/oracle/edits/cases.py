"""A case says where a rule lies, how it is edited, and what the runs before and after the edit share."""

from typing import NamedTuple

from tests.oracle.edits.holders import HOLDERS
from tests.oracle.edits.source import EQUALITIES, RULES

STORED = ("book", "resume")

# The first four rewrite the files. "cell" then runs the text again, as a notebook does.
WAYS = {
    "engine": ("reimport", "reload", "cell", "in_place", "argument"),
    "book": ("restart", "reimport", "reload", "cell", "in_place", "argument"),
    "cache": ("restart", "reimport", "reload", "cell", "in_place", "argument"),
    "resume": ("restart", "reimport"),
}


class Case(NamedTuple):
    """As text, it is what `--replay` takes."""

    sharing: str
    way: str
    holder: str
    rule: str
    reach: str
    equality: str
    backend: str
    workers: str
    seed: str

    def __str__(self):
        return ":".join(self)

    @classmethod
    def parse(cls, text):
        return cls(*text.split(":"))

    def is_possible(self):
        holder = HOLDERS[self.holder]
        cannot_be_known = holder.is_hidden and self.reach == "deep" and self.sharing in STORED
        return (
            self.way in WAYS[self.sharing]
            and RULES[self.rule].fits(holder)
            and (holder.compiles if self.backend == "compiled" else self.sharing != "cache")
            and (self.way != "in_place" or holder.in_place is not None)
            and (self.way != "argument" or holder.is_option)
            and not cannot_be_known
        )


def random_case(chance, **fixed):
    """Compiling and starting processes are slow, so they come less often."""
    for _ in range(1000):
        (sharing,) = chance.choices(("engine", "book", "resume", "cache"), (10, 10, 4, 1))
        is_compiled = sharing == "cache" or chance.random() < 0.06
        case = Case(
            sharing=sharing,
            way=chance.choices(WAYS[sharing], [1 if way == "restart" else 4 for way in WAYS[sharing]])[0],
            holder=chance.choice(list(HOLDERS)),
            rule=chance.choice(list(RULES)),
            reach=chance.choice(("shallow", "deep")),
            equality=chance.choice(list(EQUALITIES)),
            backend="compiled" if is_compiled else "plain",
            workers=chance.choices(("one", "processes"), (5, 1))[0],
            seed=str(chance.getrandbits(16)),
        )._replace(**fixed)
        if case.is_possible():
            return case
    raise ValueError(f"no case has {fixed}")
