"""Writes a random program from a seed, by filling the holes of forms with other forms.

A line of a table reads "KIND WEIGHT: FORM ¦ FORM ...". In a form, $x is a new name; backquotes mark a hole:

    `list[T]`     an expression of that kind; kinds.py has the letters
    `T; x:int`    the same, which may use $x as an int
    `@T`, `!T`    a variable or field that exists; with !, one that may be assigned
    `a=@T`        the same, and $a repeats it
    `+x:T`        $x, which later statements may use
    `block`       statements; also `loop`, `guarded` (which may raise), `function[T]`
                  (which may return) and `generator_body[T]`
"""

import ast
import collections
import itertools
import random
import re
from typing import NamedTuple

from tests.compiler.programs import container_forms, kinds, scalar_forms, statement_forms
from tests.compiler.programs.kinds import Kind
from tests.compiler.programs.world import FIELD_KINDS

RARE_TOPICS = {"huge ints", "errors", "set order", "unbound"}  # these often raise or stop
_HOLE = re.compile(r"`([^`]+)`")
_PARTS = re.compile(r"(?:(\w+)=)?([@!]?)(?:\+(\w+):)?([\w\[\],]+)(?:; (.*))?")
_BODIES = {
    "block": None,
    "guarded": "in_try",
    "loop": "in_loop",
    "function": "in_function",
    "generator_body": "in_generator",
}
_MEMBERS = {
    "Table": FIELD_KINDS,
    "Piece": {"health": "int", "colour": "Colour"},
    "Bag": {"weight": "float", "items": "list[int]"},
}


class Form(NamedTuple):
    kind: Kind
    weight: float
    text: str


class Place(NamedTuple):
    text: str
    kind: Kind
    assignable: bool


class Scope(NamedTuple):
    places: tuple
    statement_kinds: tuple = (Kind("statement"),)

    def including(self, name, kind, assignable=True):
        members = _MEMBERS.get(kind.name, {}).items()
        added = [Place(f"{name}.{member}", kinds.parse(text), True) for member, text in members]
        return self._replace(places=(*self.places, Place(name, kind, assignable), *added))


class NoSuchPlace(Exception):
    """The form needs a variable that the scope lacks."""


def _forms(table, between_entries="\n"):
    for entry in table.strip().split(between_entries):
        heading, _, texts = entry.partition(":")
        kind, _, weight = heading.partition(" ")
        yield from (Form(kinds.parse(kind), float(weight or 1), text.strip()) for text in texts.split("¦"))


def _by_topic(*tables, between_entries="\n"):
    forms = collections.defaultdict(list)
    for topic, table in itertools.chain.from_iterable(each.items() for each in tables):
        forms[topic] += _forms(table, between_entries)
    return forms


LITERALS = [*_forms(scalar_forms.LITERALS), *_forms(container_forms.LITERALS)]
SIMPLE = _by_topic(scalar_forms.FORMS, container_forms.FORMS, statement_forms.SIMPLE)
COMPOUND = _by_topic(statement_forms.COMPOUND, between_entries="\n\n")
TOPICS = sorted({*SIMPLE, *COMPOUND} - {"always"})


def write_program(seed):
    """The source of a method `probe(self, n)`, for a class derived from `world.Table`."""
    return Writer(random.Random(seed)).program()


class Writer:
    def __init__(self, chance):
        self.chance, self.numbers = chance, itertools.count()
        # A few topics at a time: then their forms meet each other often, and one refusal hides little.
        topics = [topic for topic in TOPICS if chance.random() < (0.08 if topic in RARE_TOPICS else 0.35)]
        self.simple = [form for topic in ("always", *topics) for form in SIMPLE[topic]]
        self.compound = [form for topic in ("always", *topics) for form in COMPOUND[topic]]

    def program(self):
        start = Scope(()).including("self", Kind("Table"), False).including("n", Kind("int"), False)
        lines, scope = self.statements(start, self.chance.randint(3, 6), depth=2)
        made = scope.places[len(start.places) :]
        shown = [place.text for place in made if kinds.is_data(place.kind) and place.text.isidentifier()]
        shown += [f"list({place.text})" for place in made if place.kind.name == "generator"]
        shown += [f"{place.text}.count, {place.text}.cells" for place in made if place.kind.name == "Table"]
        body = "\n    ".join([*lines, f"return {', '.join(shown)}"])
        return ast.unparse(ast.parse(f"def probe(self, n):\n    {body}"))

    def statements(self, scope, count, depth):
        lines = []
        for _ in range(count):
            forms = self.simple + self.compound if depth else self.simple
            text, scope = self.fill_one_of(forms, scope.statement_kinds, scope, depth)
            lines += text.split("\n")
        return lines, scope

    def expression(self, kind, scope, depth):
        places = [place for place in scope.places if place.kind == kind]
        if places and self.chance.random() < (0.3 if depth > 0 else 0.7):
            return self.pick(places).text
        if depth > 0 and self.chance.random() < 0.8:
            try:
                return f"({self.fill_one_of(self.simple, [kind], scope, depth - 1)[0]})"
            except NoSuchPlace:
                pass
        return f"({self.fill_one_of(LITERALS, [kind], scope, depth - 1)[0]})"

    def pick(self, places):
        """Mostly a recent one, or the board's many fields would crowd out the variables."""
        return places[-1 - int(len(places) * self.chance.random() ** 2)]

    def fill_one_of(self, forms, wanted, scope, depth):
        fitting = [
            (form, meanings)
            for kind in wanted
            for form in forms
            if form.kind.name == kind.name or form.kind.name in kinds.LETTERS
            if (meanings := kinds.match(form.kind, kind, {})) is not None
        ]
        while fitting:
            (index,) = self.chance.choices(range(len(fitting)), [form.weight for form, _ in fitting])
            form, meanings = fitting.pop(index)
            try:
                return self.fill(form, meanings, scope, depth)
            except NoSuchPlace:
                continue
        raise NoSuchPlace

    def fill(self, form, meanings, scope, depth):
        """The form's text, and the scope after it."""
        holes = [_PARTS.fullmatch(hole).groups("") for hole in _HOLE.findall(form.text)]
        meanings = self.settle_letters(holes, meanings, scope)
        names = _Names(self.numbers)
        is_statement = form.kind in scope.statement_kinds
        after, fillings = scope, []
        for alias, sign, declared, pattern, bindings in holes:
            kind, inner = kinds.substitute(kinds.parse(pattern), meanings), scope
            for name, text in _bindings(bindings):
                inner = inner.including(names[name], kinds.substitute(kinds.parse(text), meanings), False)
            if declared:
                filling, after = names[declared], after.including(names[declared], kind)
            elif sign:
                filling = self.existing(kind, scope, must_be_assignable=sign == "!")
            elif kind.name in _BODIES and len(kind.parts) < 2:
                filling = self.body(kind, inner, depth - 1)
            else:
                filling = self.expression(kind, inner, self.chance.randint(1, 2) if is_statement else depth)
            names[alias] = filling
            fillings.append(filling)
        lines = [_fill_line(line, fillings) for line in form.text.split("\n")]
        return re.sub(r"\$(\w+)", lambda found: names[found[1]], "\n".join(lines)), after

    def settle_letters(self, holes, meanings, scope):
        """Give each letter a kind, mostly so that a hole can take a variable that exists."""
        for _, sign, declared, text, _ in sorted(holes, key=lambda hole: (not hole[1], -len(hole[3]))):
            pattern = kinds.parse(text)
            if pattern.name in ("iterable", "collection", "filled") and not sign:
                pattern = pattern._replace(name="list")
            if not declared and (sign or self.chance.random() < 0.5):
                options = [kinds.match(pattern, place.kind, meanings) for place in scope.places]
                meanings = self.pick([option for option in options if option is not None] or [meanings])
        texts = [text for hole in holes for text in (hole[3], *dict(_bindings(hole[4])).values())]
        for letter in (letter for text in texts for letter in kinds.letters_in(kinds.parse(text))):
            if letter not in meanings:
                depth = self.chance.choice((0, 1, 1, 2) if len(holes) <= 2 else (0, 0, 1))
                meanings = meanings | {letter: kinds.random_kind(self.chance, kinds.LETTERS[letter], depth)}
        return meanings

    def existing(self, kind, scope, *, must_be_assignable):
        places = [
            each for each in scope.places if each.kind == kind and each.assignable >= must_be_assignable
        ]
        if not places:
            raise NoSuchPlace
        return self.pick(places).text

    def body(self, kind, scope, depth):
        if kind.name in ("function", "generator_body"):
            # To assign an outer variable would make it a local.
            outer = (place._replace(assignable=not place.text.isidentifier()) for place in scope.places)
            scope = Scope(tuple(outer))
        if more := _BODIES[kind.name]:
            scope = scope._replace(statement_kinds=(*scope.statement_kinds, Kind(more, kind.parts)))
        return "\n".join(self.statements(scope, self.chance.randint(1, 2), depth)[0])


class _Names(dict):
    def __init__(self, numbers):
        self.numbers = numbers

    def __missing__(self, name):
        return self.setdefault(name, f"{name}{next(self.numbers)}")


def _bindings(text):
    return [binding.split(":") for binding in text.split()]


def _fill_line(line, fillings):
    new_line = "\n" + " " * (len(line) - len(line.lstrip()))
    return _HOLE.sub(lambda _: fillings.pop(0).replace("\n", new_line), line)
