"""The ways by which a game can reach a number. Each source defines `Game`, whose `read()` depends on it.

It imports nothing but the standard library, so that any Python can run it.
"""

HEAD = """
import collections, dataclasses, enum, functools, importlib, operator, sys, threading, types, typing
import weights
"""
MODULES = {
    "weights.py": "BONUS = {number}\nUNUSED = {unused}\n",
    "relay.py": "import weights\ndef bonus(): return weights.BONUS\n",
    "lazy.py": "_TABLE = dict(BONUS={number})\ndef __getattr__(name):\n"
    "    if name in _TABLE: return _TABLE[name]\n    raise AttributeError(name)\n",
    "outer/__init__.py": "",
    "outer/inner/__init__.py": "",
    "outer/inner/leaf.py": "BONUS = {number}\n",
    "outer/inner/reader.py": "def bonus():\n    from . import leaf\n    return leaf.BONUS\n",
}


def game(expression, before="", member="pass", arguments="", base="object"):
    return (
        f"{before}\nclass Game({base}):\n    {member}\n    def read(self{arguments}): return {expression}\n"
    )


THROUGH_MODULES = {
    "import": game("weights.BONUS"),
    "dotted": game("outer.inner.leaf.BONUS", "import outer.inner.leaf"),
    "alias": game("w.BONUS", "import outer.inner.leaf as w"),
    "class attribute": game("self.W.BONUS", member="W = weights"),
    "tuple": game("ALL[0].BONUS", "ALL = (weights,)"),
    "dict": game("ALL['a'][0].BONUS", "ALL = {'a': [weights]}"),
    "default": game("w.BONUS", arguments=", w=weights"),
    "keyword default": game("w.BONUS", arguments=", *, w=weights"),
    "closure": game("get().BONUS", "get = (lambda w: lambda: w)(weights)"),
    "argument": game("bonus(weights)", "def bonus(w): return w.BONUS"),
    "choice": game("(weights if self else sys).BONUS"),
    "getattr": game("getattr(weights, 'BONUS')"),
    "computed name": game("getattr(weights, 'bonus'.upper())"),
    "module's dict": game("weights.__dict__['BONUS']"),
    "attrgetter": game("GET(weights)", "GET = operator.attrgetter('BONUS')"),
    "module of a module": game("relay.weights.BONUS", "import relay"),
    "function of a module": game("self.R.bonus()", "import relay", "R = relay"),
    "held and named": game("0 * relay.weights.UNUSED + self.R.weights.BONUS", "import relay", "R = relay"),
    "module's getattr": game("lazy.BONUS", "import lazy"),
    "instance": game("BOX.w.BONUS", "BOX = types.SimpleNamespace(w=weights)"),
    "import in a body": game("bonus()", "def bonus():\n    from weights import BONUS\n    return BONUS"),
    "relative import": game("bonus()", "import outer.inner.leaf\nfrom outer.inner.reader import bonus"),
    "import_module": game("importlib.import_module('weights').BONUS"),
    "globals": game("globals()['weights'].BONUS"),
}

_N = "N = weights.BONUS\n"
_PIECE = _N + "class Piece:\n    "
THROUGH_OBJECTS = {
    "class": game("Piece.worth", _PIECE + "worth = N"),
    "base": game("self.worth", _PIECE + "worth = N", base="Piece"),
    "metaclass": game("Rook.worth", _N + "class Meta(type): worth = N\nclass Rook(metaclass=Meta): pass"),
    "class of an instance": game("P[0].worth()", _PIECE + "def worth(self): return N\nP = [Piece()]"),
    "property": game("P.worth", _PIECE + "worth = property(lambda self: N)\nP = Piece()"),
    "cached property": game("self.worth", _N, "worth = functools.cached_property(lambda self: N)"),
    "static method": game("self.worth()", _N, "worth = staticmethod(lambda: N)"),
    "partial method": game("self.worth()", _N, "worth = functools.partialmethod(lambda self, n: n, N)"),
    "bound method": game("worth()", _N + "worth = types.MethodType(lambda self: N, object())"),
    "slot": game("P.worth", _PIECE + "__slots__ = ('worth', 'unset')\nP = Piece()\nP.worth = N"),
    "hidden from pickle": game(
        "P.worth", _PIECE + "def __reduce__(self): return 'P'\nP = Piece()\nP.worth = N"
    ),
    "beside a lock": game("P.n", _N + "P = types.SimpleNamespace(lock=threading.Lock(), n=N)"),
    "int with attributes": game("P.worth", _N + "class Code(int): pass\nP = Code(1)\nP.worth = N"),
    "int of a class": game("P + 0", _N + "class Code(int): pass\nP = Code(N)"),
    "enum value": game("Kind.A.value", _N + "class Kind(enum.IntEnum): A = N"),
    "enum attribute": game("A.worth", _N + "class Kind(enum.Enum): A = 1\nA = Kind.A\nA.worth = N"),
    "flag": game(
        "(Way.A | ~Way.A).worth()", _N + "class Way(enum.Flag):\n A = 1\n B = 2\n worth = lambda _: N"
    ),
    "function attribute": game("f.worth", _N + "def f(): pass\nf.worth = N"),
    "cached function": game("f()", _N + "@functools.cache\ndef f(): return N"),
    "wraps a library": game("f()", _N + "@functools.wraps(functools.wraps)\ndef f(): return N"),
    "wrapper with state": game(
        "f()",
        _PIECE + "def __call__(self): return self.n\nf = functools.update_wrapper(Piece(), len)\nf.n = N",
    ),
    "partial": game("f()", _N + "f = functools.update_wrapper(functools.partial(abs, N), abs)"),
    "singledispatch": game(
        "f(1)", _N + "f = functools.singledispatch(lambda x: 0)\nf.register(int, lambda x: N)"
    ),
    "named tuple": game("Move().n", _N + "class Move(typing.NamedTuple):\n    n: int = N"),
    "dataclass": game(
        "Move().n", _N + "@dataclasses.dataclass(frozen=True, slots=True)\nclass Move: n: int = N"
    ),
    "default factory": game(
        "Move().n",
        _N + "@dataclasses.dataclass\nclass Move: n: int = dataclasses.field(default_factory=lambda: N)",
    ),
    "defaultdict": game("T.default_factory()", _N + "T = collections.defaultdict(lambda: N)"),
    "mapping proxy": game("T['a']", _N + "T = types.MappingProxyType({'a': N})"),
    "set of strings": game("max(map(len, T))", _N + "T = {'a', 'bb', 'cc', 'd' * N}"),
    "sets of sets": game(
        "max(len(s) for t in T for s in t)", _N + "T = {frozenset({c, c * N}) for c in 'abcd'}"
    ),
    "set of objects": game(
        "max(p.n for p in T)",
        _PIECE
        + "def __init__(self, n): self.n = n\nT = {Piece(n) for n in (1, 2, 3, N)}\nfor p in T: p.all = T",
    ),
    "big table": game("T[99]['n'][0]", _N + "T = [{'n': [N], 's': set('abcdef')} for _ in range(100)]"),
    "big table in a loop": game("T[0][0]", _N + "T = [[N] for _ in range(100)]\nT[0].append(T)"),
    "long chain": game(
        "last(T)",
        _N + "T = [N]\nfor _ in range(3000): T = [T]\n"
        "def last(t):\n    while type(t) is list: t = t[0]\n    return t",
    ),
}
ROUTES = THROUGH_MODULES | THROUGH_OBJECTS


def write_modules(folder, number, unused=0):
    for name, source in MODULES.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(source.format(number=number, unused=unused))


def define(source):
    namespace = {"__name__": "__main__"}
    exec(HEAD + source, namespace)
    return namespace
