"""Forms of expressions that make or read containers and iterators. writer.py explains the notation.

A `filled` list is not empty. A `collection` may be a set, and so stands where the order should not matter.
"""

LITERALS = """
list[T]: [] ¦ [`T`] ¦ [`T`, `T`] ¦ [`T`, `T`, `T`] ¦ [`T`, `T`, `T`, `T`]
filled[T]: [`T`, `T`] ¦ `@list[T]` or [`T`]
tuple[T]: () ¦ (`T`,) ¦ (`T`, `T`) ¦ (`T`, `T`, `T`)
set[K]: set() ¦ {`K`} ¦ {`K`, `K`, `K`}
frozenset[K]: frozenset() ¦ frozenset({`K`, `K`}) ¦ frozenset([`K`])
dict[K,T]: {} ¦ {`K`: `T`} ¦ {`K`: `T`, `K`: `T`, `K`: `T`}
deque[T]: deque() ¦ deque([`T`, `T`]) ¦ deque([`T`, `T`, `T`]) ¦ deque([`T`], maxlen=2)
Counter[K]: Counter() ¦ Counter([`K`, `K`, `K`]) ¦ Counter({`K`: `int`})
groups[K,T]: defaultdict(list)
iterable[T]: `list[T]`
iterable[int] 2: range(`small`)
collection[T]: `iterable[T]`
generator[T]: $x for $x in `list[T]`
"""

FORMS = {
    "always": """
filled[T] 4: `list[T]` or [`T`]
filled[T]: [*`iterable[T]`, `T`]
iterable[T] 3: `list[T]`
iterable[T]: `tuple[T]` ¦ `generator[T]` ¦ `pair[T,T]`
iterable[int] 2: range(`small`) ¦ range(`small`, 5) ¦ range(`int` % 7, `int` % 9 - 4, `stride`) ¦ PRIMES
iterable[pair[int,int]]: STEPS
collection[T] 2: `iterable[T]`
generator[T]: `T; x:U` for $x in `iterable[U]` ¦ $x for $x in `iterable[T]` if `test; x:T`
T 2: `filled[T]`[`index`]
T 2: `a=@list[T]`[`int` % len($a)] if $a else `T`
int 2: len(`list[T]`) ¦ sum(`collection[int]`) ¦ PRIMES[`int` % 5]
bool 2: `T` in `list[T]` ¦ any(`test; x:T` for $x in `collection[T]`) ¦ all(`test; x:T` for $x in `collection[T]`)
list[T] 2: [`T; x:U` for $x in `iterable[U]`] ¦ [$x for $x in `iterable[T]` if `test; x:T`] ¦ list(`iterable[T]`)
""",
    "sequences": """
list[T]: `list[T]` + `list[T]` ¦ `list[T]` * `small` ¦ [`T`] * `small` ¦ `list[T]`.copy() ¦ `list[T]`[:]
list[T]: `list[T]`[`bound`:`bound`] ¦ `list[T]`[`bound`:`bound`:`stride`] ¦ `list[T]`[::-1]
list[T]: [*`iterable[T]`, `T`, *`iterable[T]`] ¦ [`T; x:U y:int` for $x in `iterable[U]` for $y in range(`small`)]
list[T]: [`T; x:U y:int` for $y, $x in enumerate(`iterable[U]`) if `test; y:int`]
list[T] 0.5: [$w for $x in `iterable[U]` if ($w := `T; x:U`)]
tuple[T]: tuple(`iterable[T]`) ¦ `tuple[T]` + `tuple[T]` ¦ `tuple[T]`[`bound`:`bound`] ¦ (*`iterable[T]`, `T`)
tuple[T]: `tuple[T]` * `small` ¦ `tuple[T]`[::`stride`] ¦ `a=@tuple[T]`[:1] + (`T`,) + $a[2:]
T: (`tuple[T]` + (`T`,))[`index`] ¦ `filled[T]`.pop() ¦ `filled[T]`.pop(0)
int: `list[T]`.count(`T`) ¦ len(`tuple[T]`) ¦ `tuple[T]`.count(`T`) ¦ len(range(`int`, `int`, `stride`))
int: `a=@list[T]`.index(`b=@T`) if $b in $a else -1
int: sum(`bool; x:T` for $x in `collection[T]`) ¦ sum(`collection[int]`, `int`)
bool: `T` not in `tuple[T]` ¦ `list[O]` < `list[O]` ¦ `list[T]` is `list[T]` ¦ `T` in `generator[T]`
bool: `int` in range(`int`, `int`, `stride`) ¦ any(`collection[T]`) ¦ all(`collection[T]`)
""",
    "sorting": """
list[O] 3: sorted(`collection[O]`) ¦ sorted(`collection[O]`, reverse=`bool`)
list[T] 2: sorted(`iterable[T]`, key=lambda $x: `O; x:T`) ¦ sorted(`iterable[T]`, key=`function[T,O]`, reverse=True)
list[N]: sorted(`iterable[N]`, key=abs)
O: min(`filled[O]`) ¦ max(`filled[O]`) ¦ max(`collection[O]`, default=`O`)
T: min(`filled[T]`, key=lambda $x: `O; x:T`) ¦ max(`iterable[T]`, key=lambda $x: `O; x:T`, default=`T`)
T 0.5: max(`T`, `T`, key=`function[T,O]`)
K: max(`a=@dict[K,O]`, key=$a.get, default=`K`)
optional[O] 2: min(`collection[O]`, default=None)
list[list[T]]: sorted(`iterable[list[T]]`, key=len)
""",
    "sets": """
set[K] 2: set(`collection[K]`) ¦ {`K; x:T` for $x in `collection[T]`} ¦ {*`collection[K]`, `K`}
set[K]: `set[K]` | `set[K]` ¦ `set[K]` & `set[K]` ¦ `set[K]` - `set[K]` ¦ `set[K]` ^ `set[K]` ¦ `set[K]`.copy()
set[K]: `set[K]`.union(`collection[K]`) ¦ `set[K]`.intersection(`collection[K]`) ¦ `set[K]` - `frozenset[K]`
set[K]: `set[K]`.difference(`collection[K]`) ¦ `set[K]`.symmetric_difference(`collection[K]`)
frozenset[K]: frozenset(`collection[K]`) ¦ `frozenset[K]` | `set[K]` ¦ `frozenset[K]` & `frozenset[K]`
frozenset[K]: `frozenset[K]` - {`K`}
frozenset[int]: CORNERS
collection[K] 2: `set[K]`
collection[K] 0.5: `frozenset[K]`
int 2: len(`set[K]`) ¦ len(`frozenset[K]`)
bool 2: `K` in `set[K]` ¦ `K` not in `frozenset[K]`
bool: `set[K]` <= `set[K]` ¦ `set[K]` > `frozenset[K]` ¦ `set[K]` == `frozenset[K]`
bool: `set[K]`.isdisjoint(`collection[K]`) ¦ `set[K]`.issuperset(`collection[K]`) ¦ `set[K]`.issubset(`list[K]`)
""",
    "set order": """
iterable[K] 8: `set[K]` ¦ `frozenset[K]`
K 2: (`set[K]` | {`K`}).pop() ¦ next(iter(`set[K]`), `K`)
""",
    "dicts": """
dict[K,T] 2: {`K; x:U`: `T; x:U` for $x in `iterable[U]`} ¦ dict(`iterable[pair[K,T]]`)
dict[K,T]: `dict[K,T]`.copy() ¦ dict(`dict[K,T]`) ¦ `dict[K,T]` | `dict[K,T]` ¦ {**`dict[K,T]`, `K`: `T`}
dict[K,T]: dict.fromkeys(`iterable[K]`, `T`) ¦ {$k: $v for $k, $v in `dict[K,T]`.items() if `test; k:K v:T`}
dict[K,T]: dict(zip(`iterable[K]`, `iterable[T]`))
T: `dict[K,T]`.get(`K`, `T`) ¦ `dict[K,T]`.setdefault(`K`, `T`) ¦ `dict[K,T]`.pop(`K`, `T`)
T: `a=@dict[K,T]`[`b=@K`] if $b in $a else `T`
optional[T] 2: `dict[K,T]`.get(`K`) ¦ `dict[K,T]`.pop(`K`, None)
pair[K,T]: (`dict[K,T]` or {`K`: `T`}).popitem()
iterable[K]: `dict[K,T]` ¦ `dict[K,T]`.keys()
iterable[K] 0.3: reversed(`dict[K,T]`) ¦ `groups[K,T]`
iterable[T]: `dict[K,T]`.values()
iterable[pair[K,T]] 3: `dict[K,T]`.items()
list[T]: `groups[K,T]`[`K`] ¦ `groups[K,T]`.get(`K`, [])
set[K] 0.5: `dict[K,T]`.keys() & `set[K]` ¦ `dict[K,T]`.keys() - `set[K]`
int: len(`dict[K,T]`) ¦ len(`groups[K,T]`)
bool: `K` in `dict[K,T]` ¦ `T` in `dict[K,T]`.values() ¦ `K` in `groups[K,T]`
""",
    "collections": """
deque[T]: deque(`iterable[T]`) ¦ deque(`iterable[T]`, maxlen=`small`) ¦ `deque[T]`.copy()
T: `a=@deque[T]`.popleft() if $a else `T` ¦ `a=@deque[T]`.pop() if $a else `T` ¦ `a=@deque[T]`[`index`] if $a else `T`
iterable[T]: `deque[T]`
iterable[T] 0.3: reversed(`deque[T]`)
Counter[K]: Counter(`iterable[K]`) ¦ `Counter[K]` + `Counter[K]` ¦ `Counter[K]` - `Counter[K]`
Counter[K]: `Counter[K]` & `Counter[K]` ¦ `Counter[K]` | `Counter[K]` ¦ `Counter[K]`.copy() ¦ +`Counter[K]`
int 2: `Counter[K]`[`K`] ¦ len(`deque[T]`)
int: `Counter[K]`.total() ¦ len(`Counter[K]`) ¦ `deque[T]`.count(`T`)
list[pair[K,int]] 4: `Counter[K]`.most_common() ¦ `Counter[K]`.most_common(`small`)
iterable[K] 0.5: `Counter[K]` ¦ itertools.islice(`Counter[K]`.elements(), 6)
iterable[int]: `Counter[K]`.values()
bool: `T` in `deque[T]` ¦ `K` in `Counter[K]`
""",
    "iterators": """
iterable[T]: reversed(`list[T]`) ¦ map(`function[U,T]`, `iterable[U]`) ¦ filter(`function[T,bool]`, `iterable[T]`)
iterable[T] 0.5: filter(None, `iterable[T]`) ¦ iter(`list[T]`) ¦ reversed(`tuple[T]`)
iterable[int]: reversed(range(`small`)) ¦ map(abs, `iterable[int]`) ¦ map(len, `iterable[list[T]]`)
iterable[pair[T,U]] 3: zip(`iterable[T]`, `iterable[U]`)
iterable[pair[int,T]] 3: enumerate(`iterable[T]`) ¦ enumerate(`iterable[T]`, start=`int`)
iterable[tuple[T]] 2: zip(*`list[list[T]]`)
generator[T]: twice(`iterable[T]`)
generator[tuple[int]] 3: paths(`small`)
T: next(`generator[T]`, `T`) ¦ next(iter(`filled[T]`))
optional[T]: next(($x for $x in `iterable[T]` if `test; x:T`), None)
""",
    "itertools": """
iterable[T]: itertools.chain(`iterable[T]`, `iterable[T]`) ¦ itertools.chain.from_iterable(`iterable[list[T]]`)
iterable[T]: itertools.islice(`iterable[T]`, `small`) ¦ itertools.repeat(`T`, `small`)
iterable[T] 0.5: itertools.islice(itertools.cycle(`iterable[T]`), `small`, 6, 2)
iterable[T] 0.5: itertools.takewhile(`function[T,bool]`, `iterable[T]`)
iterable[T] 0.5: itertools.dropwhile(`function[T,bool]`, `iterable[T]`)
iterable[T] 0.5: itertools.compress(`iterable[T]`, `iterable[bool]`)
iterable[N]: itertools.accumulate(`iterable[N]`)
iterable[int]: itertools.islice(itertools.count(`int`), `small`)
iterable[pair[T,U]] 3: itertools.product(`iterable[T]`, `iterable[U]`)
iterable[pair[T,U]]: ($k, `U; k:T`) for $k, _ in itertools.groupby(`iterable[T]`)
iterable[pair[T,T]] 2: itertools.combinations(`iterable[T]`, 2) ¦ itertools.permutations(`iterable[T]`, 2)
iterable[pair[T,T]] 2: itertools.pairwise(`iterable[T]`) ¦ itertools.product(`iterable[T]`, repeat=2)
iterable[pair[T,T]]: itertools.zip_longest(`iterable[T]`, `iterable[T]`, fillvalue=`T`)
iterable[tuple[T]] 3: itertools.combinations(`list[T]`[:4], `small`)
iterable[list[T]]: list($g) for _, $g in itertools.groupby(`iterable[T]`, key=`function[T,K]`)
""",
}
