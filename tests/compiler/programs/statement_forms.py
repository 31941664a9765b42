"""Forms of statements. writer.py explains the notation."""

SIMPLE = {
    "always": """
statement 14: `+x:T` = `T`
statement 5: `!T` = `T` ¦ `+x:int` = `int`
statement 2: `!int` += `int` ¦ `!int` -= `int` ¦ `@list[T]`.append(`T`) ¦ `+x:T` = `@T` ¦ `+x:list[T]` = `list[T]`
statement: `!int` *= `int` ¦ `!int` //= `divisor` ¦ `!int` %= `divisor` ¦ `!int` ^= `int` ¦ `!float` += `N`
statement: `+x:T`, `+y:U` = `pair[T,U]` ¦ `a=!T`, `b=!T` = $b, $a ¦ `!T` = `+x:T` = `T` ¦ `!T`, `!U` = `T`, `U`
statement 2: if `a=@list[T]`: $a[`int` % len($a)] = `T`
statement: if `a=@list[N]`: $a[`index`] += `N`
in_loop 3: if `test`: break ¦ if `test`: continue
in_generator[T] 12: yield `T`
in_generator[T] 4: yield from `iterable[T]` ¦ if `test`: return
in_function[T] 4: if `test`: return `T`
""",
    "sequences": """
statement: `@list[T]`.extend(`list[T]`) ¦ `!list[T]` += `tuple[T]` ¦ `@list[T]`.insert(`int`, `T`)
statement: `@list[T]`.reverse() ¦ `@list[T]`[`bound`:`bound`] = `iterable[T]` ¦ del `@list[T]`[`bound`:`bound`]
statement 0.5: `@list[T]`.extend(`generator[T]`) ¦ `@list[T]`.clear() ¦ `!list[T]` *= `small`
statement 0.5: del `@list[T]`[::`stride`] ¦ `a=@list[T]`[::2] = [`T`] * len($a[::2]) ¦ `!tuple[T]` += (`T`,)
statement: if `a=@list[T]`: del $a[`index`] ¦ if `b=@T` in `a=@list[T]`: $a.remove($b)
statement: `+x:T`, *`+y:list[T]` = `filled[T]` ¦ *`+y:list[T]`, `+x:T` = `filled[T]`
statement: (`+x:T`, `+y:int`), `+z:U` = `pair[pair[T,int],U]` ¦ if `a=@list[T]`: $a[0], $a[-1] = $a[-1], $a[0]
""",
    "sorting": """
statement 2: `@list[O]`.sort() ¦ `@list[T]`.sort(key=lambda $x: `O; x:T`, reverse=`bool`)
""",
    "sets": """
statement 3: `@set[K]`.add(`K`) ¦ `@set[K]`.discard(`K`) ¦ `+x:set[K]` = `set[K]`
statement: `!set[K]` |= `set[K]` ¦ `!set[K]` -= `set[K]` ¦ `!set[K]` &= `set[K]` ¦ `!set[K]` ^= `set[K]`
statement: `@set[K]`.update(`list[K]`) ¦ `@set[K]`.difference_update(`list[K]`) ¦ `!frozenset[K]` |= {`K`}
statement: if `b=@K` in `a=@set[K]`: $a.remove($b) ¦ `@set[K]`.clear()
statement 2: for $x in `set[K]`: self.count += `int; x:K` ¦ for $x in `set[K]`: self.flag |= `bool; x:K`
statement 2: for $x in `set[K]`: `@set[K]`.add(`K; x:K`) ¦ for $x in `set[K]`: `@list[T]`.append(`T; x:K`)
statement: for $x in `set[K]`: `@list[int]`[`index`] += `int; x:K` ¦ `!list[K]` += [$x for $x in `set[K]`]
statement: self.flag = any(`bool; x:K` for $x in `set[K]` for $y in range(2))
""",
    "dicts": """
statement 3: `@dict[K,T]`[`K`] = `T` ¦ `+x:dict[K,T]` = `dict[K,T]` ¦ `@groups[K,T]`[`K`].append(`T`)
statement: `@dict[K,T]`.update(`dict[K,T]`) ¦ `!dict[K,T]` |= `dict[K,T]` ¦ `@dict[K,T]`.pop(`K`, None)
statement: if `b=@K` in `a=@dict[K,T]`: del $a[$b] ¦ `@dict[K,list[T]]`.setdefault(`K`, []).append(`T`)
statement: `a=@dict[K,N]`[`b=@K`] = $a.get($b, `N`) + `N` ¦ for $k in `a=@dict[K,T]`: $a[$k] = `T; k:K`
statement 0.5: `@dict[K,T]`.clear()
""",
    "collections": """
statement 2: `@deque[T]`.append(`T`) ¦ `@deque[T]`.appendleft(`T`) ¦ `@Counter[K]`[`K`] += `int`
statement: `@deque[T]`.rotate(`int`) ¦ `@deque[T]`.extend(`list[T]`) ¦ `@deque[T]`.extendleft(`list[T]`)
statement: `@Counter[K]`.update(`list[K]`) ¦ `@Counter[K]`.subtract(`list[K]`) ¦ del `@Counter[K]`[`K`]
statement: `!Counter[K]` += `Counter[K]` ¦ `!Counter[K]` -= `Counter[K]` ¦ `@deque[T]`.reverse()
statement: if `b=@T` in `a=@deque[T]`: $a.remove($b) ¦ if `a=@deque[T]`: $a[`index`] = `T`
statement: `+x:deque[T]` = `deque[T]` ¦ `+x:Counter[K]` = `Counter[K]`
""",
    "objects": """
statement 2: `Piece`.hit(damage=`int`) ¦ `+x:Table` = `Table`.clone() ¦ `@Table`.play(`small`) ¦ `+x:Piece` = `Piece`
statement: `+x:int`, `+y:int` = `Point` ¦ for $p in `list[Piece]`: $p.health += `int; p:Piece`
""",
    "bitboards": """
statement 5: self.bits = `bits` ¦ self.bits ^= `bits` ¦ self.words[`index`] = `bits` ¦ self.keys[`index`] = `int`
statement: self.bits <<= `places`; self.bits &= MASK ¦ self.bits += `small`; self.bits %= 2**64
""",
    "calls": "statement 3: `+f:function[T,U]` = `function[T,U]`",
    "iterators": "statement 4: `+g:generator[T]` = `generator[T]`",
    "exceptions": """
in_try 6: if `test`: raise Foul ¦ if `test`: raise Offside(`int`) ¦ if `test`: raise KeyError(`int`) ¦ assert `test`
in_try 4: `+x:T` = `list[T]`[`int`] ¦ `@list[T]`[`int`] = `T` ¦ `+x:T` = `dict[K,T]`[`K`] ¦ `+x:int` = `int` // `int`
in_try 3: `+x:T`, `+y:T` = `list[T]` ¦ `@set[K]`.remove(`K`) ¦ `@list[T]`.remove(`T`) ¦ `+x:T` = `@list[T]`.pop()
in_try 3: `+x:T` = next(`generator[T]`) ¦ `+x:O` = min(`collection[O]`) ¦ `+x:int` = `optional[int]` + 1
in_try 3: `+x:int` = `optional[Piece]`.health ¦ `+x:Colour` = Colour(`label`) ¦ `+x:T` = `tuple[T]`[`int`]
in_try 3: `@list[T]`.extend(checked(`T`, `bool; x:int`) for $x in range(3)) ¦ `+x:T` = `@deque[T]`.popleft()
in_try 2: `@list[T]`.sort(key=lambda $x: checked(`O; x:T`, `bool; x:T`)) ¦ `+x:int` = `list[T]`.index(`T`)
T 0.3: checked(`T`, `bool` or `bool` or `bool`)
""",
    "errors": """
statement 2: assert `test` ¦ `+x:T`, `+y:T` = `list[T]` ¦ `@set[K]`.remove(`K`) ¦ del `@dict[K,T]`[`K`]
statement 2: `@list[T]`[`int`] = `T` ¦ `@list[T]`.remove(`T`) ¦ if `test`: raise ValueError("no")
statement: `@list[T]`[::2] = `list[T]` ¦ self.flag = `int` ¦ self.count = `bool` ¦ self.ratio = `int`
""",
}

COMPOUND = {
    "always": """
statement 4:
if `test`:
    `block`

statement 3:
if `test`:
    `block`
elif `test`:
    `block`
else:
    `block`

statement 6:
for $x in `iterable[T]`:
    `loop; x:T`

statement 2:
for $x, $y in `iterable[pair[T,U]]`:
    `loop; x:T y:U`
else:
    `block`

statement 2:
$i = 0
while $i < 4 and `test`:
    $i += 1
    `loop; i:int`

statement:
if (`+w:T` := `T`):
    `block; w:T`

statement:
if `test`:
    `+x:T` = `T`
else:
    $x = `T`
""",
    "calls": """
statement 3:
def `+f:function[T,U]`($x):
    `function[U]; x:T`
    return `U; x:T`
`+r:U` = $f(`T`)

statement 3:
`+c:U` = `U`
def `+f:function[T,U]`($x, $step=`int`):
    nonlocal $c
    $old, $c = $c, `U; x:T c:U step:int`
    `function[U]; x:T c:U`
    return $old
`+r:U` = $f(`T`, $step=`int`)

statement 2:
def $f($depth, $x):
    if $depth <= 0:
        return `T; x:T`
    $y = $f($depth - 1, `T; x:T depth:int`)
    `function[T]; x:T y:T`
    return `T; x:T y:T depth:int`
`+r:T` = $f(`small`, `T`)

statement:
$late = [lambda: `T; x:int` for $x in range(`small`)]
$early = [lambda $x=$x: `T; x:int` for $x in range(`small`)]
`+r:list[T]` = [$f() for $f in $late] + [$f() for $f in $early]

statement:
def $make($x):
    return lambda $y: `U; x:T y:T`
`+f:function[T,U]`, `+g:function[T,U]` = $make(`T`), $make(`T`)
`+r:pair[U,U]` = $f(`T`), $g(`T`)
""",
    "iterators": """
statement 3:
def $f($x):
    `generator_body[T]; x:U`
    yield `T; x:U`
    `generator_body[T]; x:U`
`+g:generator[T]` = $f(`U`)
`+r:list[T]` = list($f(`U`))

statement 2:
`+g:generator[T]` = `generator[T]`
`+r:list[T]` = []
for $i in range(`small`):
    $r.append(next($g, `T`))
    `loop; i:int`
$r.extend($g)

statement:
`+g:generator[T]` = `generator[T]`
for $x in $g:
    `block; x:T`
    if `test; x:T`:
        break
`+r:list[T]` = list($g)

statement:
$kept = [(`T; x:int y:U` for $y in `iterable[U]`) for $x in range(`small`)]
`+r:list[list[T]]` = [list($g) for $g in $kept]

statement:
$it = iter(`list[T]`)
`+r:list[pair[T,T]]` = list(zip($it, $it))
""",
    "objects": """
statement 2:
$boards = []
for $i in range(`small`):
    $twin = self.clone()
    $twin.play($i)
    $boards.append($twin)
    `loop; twin:Table`
`+r:list[int]` = [$b.count + `int; b:Table` for $b in $boards]
""",
    "match": """
statement 2:
match `int`:
    case 0 | 1:
        `block`
    case $x if `test; x:int`:
        `block; x:int`

statement 2:
match `list[T]`:
    case []:
        `block`
    case [$x]:
        `block; x:T`
    case [$x, *$rest, $y]:
        `block; x:T y:T rest:list[T]`

statement 2:
match `label`, `optional[T]`, `Colour`:
    case "a" | "x" as $x, None, _:
        `block; x:label`
    case _, $y, Colour.RED:
        `block; y:optional[T]`
    case _:
        `block`

statement 2:
match `Point` if `test` else `Card`:
    case Point(0, $y) | Card(value=$y, suit="x"):
        `block; y:int`
    case Point(x=$x):
        `block; x:int`

statement:
match `mixed`:
    case True:
        `block`
    case int($x):
        `block; x:int`
    case str() | None:
        `block`
""",
    "exceptions": """
statement 5:
try:
    `guarded`
    `guarded`
except (IndexError, KeyError, ValueError, Foul, AssertionError):
    `block`

statement 4:
`+r:int` = 0
try:
    `guarded`
    $r += 1
    `guarded`
except LookupError:
    $r += 10
except Offside as $e:
    $r = $e.distance
except Exception as $e:
    $r += 20 + isinstance($e, ValueError) + 2 * isinstance($e, TypeError) + 4 * isinstance($e, Foul)
else:
    `block`
finally:
    `block`

statement 3:
try:
    try:
        `guarded`
    except (ZeroDivisionError, StopIteration):
        `guarded`
    except Foul:
        `block`
        raise
    finally:
        self.count += 1
except:
    `block`

statement 3:
def $f($x):
    `function[T]; x:int`
    try:
        `guarded; x:int`
    except IndexError as $e:
        raise Offside($x) from $e
    return `T; x:int`
`+r:list[T]` = []
for $i in range(3):
    try:
        $r.append($f($i))
    except Foul:
        continue
    except Exception:
        break
""",
    "unbound": """
statement 6:
if `test`:
    `+x:T` = `T`

statement 6:
for `+x:T` in `iterable[T]`:
    `loop; x:T`

statement 4:
for $i in range(`small`):
    if $i > `small`:
        `block; x:T`
    $x = `T; i:int`

statement 4:
$x = `T`
`+y:T` = $x
$x = `U`
`block; x:U`
""",
}
