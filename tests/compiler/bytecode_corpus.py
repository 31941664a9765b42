# ruff: noqa: B023, C400, C401, C416, E731
"""Functions that between them use every construct the reader knows. Each is called with 0 to 4."""

import math
from dataclasses import dataclass
from types import SimpleNamespace

CORPUS = []
shadowed = 100


def sample(function):
    CORPUS.append(function)
    return function


@dataclass(order=True)
class Point:
    x: int
    y: int = 7


class Base:
    size = 3

    def grow(self, by=1):
        return by + 1


class Derived(Base):
    def grow(self, by=1):
        return super().grow(by=by) + super().size + super(Derived, self).grow(*[by])  # noqa: UP008


def echo(*args, **keywords):
    return args, keywords


@sample
def operators(n):
    m = n + 1
    m += 2
    m <<= 1
    m //= 2
    m |= 8
    return n - m, n * m, n / m, n % m, n**2, m >> 1, n & m, n ^ m, -n, +n, ~n, not n, -1, "", (), None, True


@sample
def conditions(n):
    a = n or None
    b = n and n - 1 and "both"
    if a is None or (b is not None and not b):
        b = [b]
    c = 5 if 1 < n <= 3 != n else 6
    return a, b, c, 0 < n < 3, n in (1, 2), n not in {3, 4}, a is None, a is not b, n >= 2, not n > 2


@sample
def items_and_attributes(n):
    row = list(range(8))
    row[n] += 10
    row[1:n] = [0]
    row[:2] += [n]
    row[::4] = row[::4][::-1]
    del row[0], row[n : n + 1]
    box = SimpleNamespace(a=1)
    box.a *= n
    box.b = box.c = row[n:], row[:-1], row[1:3], row[:], row[n::2]
    row[0], row[1] = row[1], row[0]
    del n
    return row, box


@sample
def displays(n):
    pair = [n, n + 1]
    named = {"a": n, "b": 2}
    return [1, 2, 3], {1, 2, 3}, {n, *pair}, (*pair, n), [*pair, 0], {n: 1, **named, 9: n}, {}, {*()}


@sample
def texts(n):
    word = "é"
    return f"{n}", f"{n:03} {word!r:>{n + 4}} {word!a}{word!s} {n=}", "%s-%r" % (n, word)  # noqa: UP031


@sample
def unpacking(n):
    a, (b, c) = n, divmod(n, 2)
    first, *middle, last = range(n + 2)
    *rest, end = "xyz"
    a, b, c = c, a, b
    return a, b, c, first, middle, last, rest, end


@sample
def calls(n):
    args, keywords = (n, 1), {"k": n}
    return (
        echo(n, a=1, b=n or 2),
        echo(*args),
        echo(*(args if n else ())),
        echo(0, *args, z=1, **keywords),
        echo(**keywords),
        "a,b".split(",", maxsplit=n),
        "{}{}".format(*args),
        math.gcd(n, 6),
        str.join(*("-", "ab")),
        (echo if n else max)(1, 2),
    )


@sample
def loops(n):
    seen = []
    while n < 6:
        n += 1
        if n == 2:
            continue
        if n == 4:
            break
        seen.append(n)
    else:
        seen.append("while")
    for i in range(3):
        for j in range(3):
            if i * j == n - 2:
                break
        else:
            seen.append(i)
            continue
        break
    else:
        seen.append("for")
    while True:
        if (n := n - 1) < 0:
            return seen


@sample
def return_inside_loops(n):
    for i in range(3):
        if n == 0:
            return "constant"
        for j in range(3):
            for k in [x for x in range(2)]:
                if i + j + k == n + 1:
                    return [i * x for x in (j, k)]
    return None


@sample
def comprehensions(n):
    return (
        [i * j for i in range(n) if i != 1 for j in range(i) if j or i],
        {i % 2 for i in range(n)},
        {i: j for i in range(n) for j in range(2)},
        {i: {j: [k for k in range(j)] for j in range(i)} for i in range(n)},
        [y for x in range(n) for y in [x + 1]],
        [x for x in [n]],
        [z for x in [n] for y in range(x) for z in [x + y]],
        [[*range(i), i] for i, _ in enumerate("ab")],
    )


@sample
def comprehension_variables_stay_inside(n):
    x, y = "x", "y"
    a = [x for x in range(n)]
    b = [[x for x in range(x)] + [x, y] for x in range(n)]
    c = [shadowed for shadowed in range(n)], shadowed
    [x for x, y in [(1, 2)]]
    d = [n for n in range(n)]
    return a, b, c, d, x, y, n


@sample
def comprehension_stored_under_its_variable(n):
    x = [x for x in range(n)]
    y = [y + z for y, z in [(n, 1)]]
    z = [y + z for y, z in [(n, 2)]]
    a, w = 1, [w for w in x]
    v = [v for v in [n]]
    return x, y, z, a, w, v


@sample
def comprehensions_with_closures(n):
    x = "outer"
    outer = lambda: x
    late = [lambda: x for x in range(n)]
    sums = [sum(x * y for y in range(x)) for x in range(n)]
    deep = [[(lambda k=y: (x, k, n))() for y in range(x)] for x in range(n)]

    def inner():
        return [x for x in range(2)], x

    return outer(), [f() for f in late], sums, deep, x, inner()


@sample
def walrus(n):
    total = last = 0
    running = [total := total + i for i in range(n)]
    return running, total, any((last := i) > 1 for i in range(n)), last


@sample
def generator_expressions(n):
    return (
        any(i == 2 for i in range(n)),
        all(i < 2 for i in range(n)),
        tuple(i for i in range(n)),
        list(i + j for i in range(n) for j in range(i)),
        set(i for i in range(n)),
        frozenset(i for i in range(n)),
        [1 for i in range(n) if any(all(k for k in range(j)) for j in range(i))],
        next((i for i in [1, 2, 3] if i > n), None),
    )


@sample
def generators(n):
    def count(limit):
        for i in range(limit):
            if i == 3:
                return
            yield i
            yield from [j for j in range(i)]
        yield

    def chain():
        yield from count(n)
        if n:
            yield from (i for i in "ab")
        else:
            yield from ()

    return list(chain())


@sample
def inner_functions(n):
    total = 0

    def add(a: int, /, b: list[int] = (1,), *rest: int, c: "str" = 2, d, **more) -> tuple[int, ...] | None:
        nonlocal total
        total += a + b[0] + c + d + len(rest) + len(more)

    def branching(a: int if n else str = n or 5):
        return a

    def twice(function):
        return lambda k: function(function(k))

    @twice
    def factorial(k: Point):
        return 1 if k < 2 or k > 6 else k * (lambda *, by=1: k - by)()

    add(1, d=n)
    add(1, [2], 3, c=4, d=5, e=6)
    return total, branching(), factorial(n)


@sample
def patterns(n):
    def classify(subject):
        match subject:
            case None | True:
                return "singleton"
            case 0 | "zero" | Base.size:
                return "value"
            case []:
                return "empty"
            case [a, [b, _]] if a == n:
                return a, b
            case [1, *_, last]:
                return last
            case (first, *rest):
                return first, rest
            case {"k": 1, "v": value, **others}:
                return value, others
            case {"k": key}:
                return key
            case Point(0, y=y) | Point(y, 0):
                return y
            case Point(x=1 | 2 as x):
                return -x
            case int(number) if number > n:
                return number
            case str():
                return "text"
            case _:
                return "other"

    subjects = [None, True, 0, 3, 2, "zero", "s", [], [2, (3, 4)], (1, 2, 3), [5, 6], 1.5, {}]
    subjects += [{"k": 1, "v": 2, "w": 3}, {"k": n}, Point(n), Point(5, n)]
    return [classify(subject) for subject in subjects]


@sample
def handlers(n):
    steps = []
    for step in range(4):
        try:
            try:
                steps.append([10 // (n - x) for x in range(step)])
                if step == 1:
                    continue
                steps.append((1, 2)[step + n])
            except (KeyError, ZeroDivisionError) as error:
                steps.append(type(error))
                try:
                    int("x")
                except ValueError:
                    steps.append("inner")
                if step == 3:
                    raise
            else:
                steps.append("else")
            finally:
                steps.append("finally")
        except IndexError:
            if n == 4:
                break
        except:  # noqa: E722
            steps.append("any")
    return steps


@sample
def returning_through_finally(n):
    def inner(steps):
        for step in range(3):
            try:
                yield 6 // (step - n)
            except ZeroDivisionError as error:
                raise KeyError(step) from error

    steps = []
    try:
        steps += inner(steps)
        return steps
    except KeyError as error:
        return error.args, steps
    finally:
        steps.append("last")


@sample
def imports(n):
    import os.path
    import os.path as paths
    from math import factorial, gcd

    return os.sep, paths.curdir, gcd(factorial(n), 4)
