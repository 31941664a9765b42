"""Forms of expressions that give numbers, labels and small objects. writer.py explains the notation."""

LITERALS = """
int 6: 0 ¦ 1 ¦ 2 ¦ 3 ¦ -1 ¦ 5 ¦ -7 ¦ 12 ¦ n ¦ n ¦ n + 1 ¦ 100
small: 0 ¦ 1 ¦ 2 ¦ 2 ¦ 3 ¦ 4 ¦ n % 3 ¦ n & 3
index: 0 ¦ 0 ¦ -1
bound: None ¦ 0 ¦ 1 ¦ 2 ¦ -1 ¦ -2 ¦ 9 ¦ -9 ¦ n
stride: 1 ¦ 2 ¦ -1 ¦ -2 ¦ 3
divisor: 2 ¦ 3 ¦ -3 ¦ 7 ¦ -1 ¦ 8 ¦ n or 4
float: 0.0 ¦ 0.5 ¦ -1.5 ¦ 2.5 ¦ 0.1 ¦ 3.0 ¦ 1e-3 ¦ n / 4 ¦ n * 0.3
bool: True ¦ False ¦ n > 1 ¦ n % 2 == 0
test: `bool`
label: "a" ¦ "b" ¦ "x" ¦ "o" ¦ "king" ¦ "xo"[n % 2]
number: `int` ¦ `float` ¦ `int` if `bool` else `float`
mixed: `int` ¦ `float` ¦ `bool` ¦ `label` ¦ None ¦ `label` if `bool` else `int`
optional[T]: None ¦ `T` ¦ `T` if `bool` else None
Colour: Colour.RED ¦ Colour.GREEN ¦ Colour.BLUE
Rank: Rank.LOW ¦ Rank.MIDDLE ¦ Rank.HIGH
Point: Point(`int`, `int`) ¦ Point(y=`int`, x=`int`) ¦ Point(`int`)
Card: Card(`int`, `label`) ¦ Card(value=`int`)
Piece: Piece(`int`) ¦ Piece(`int`, colour=`Colour`) ¦ King(`int`, `Colour`)
Bag: Bag() ¦ Bag(`float`, [`int`]) ¦ Bag(items=[`int`, `int`])
pair[T,U]: `T`, `U`
Table: self
bits: self.bits ¦ self.words[n % 4] ¦ TOP_BITS[n] ¦ TOP_BITS[n + 3] ¦ self.setting ¦ 1 << 63 ¦ MASK ¦ 1 << 63 - n % 3
places: 0 ¦ 1 ¦ 7 ¦ 32 ¦ 33 ¦ 63 ¦ 64 ¦ n % 3 ¦ 61 + n ¦ n & 63
function[T,U]: lambda $x: `U; x:T`
"""

FORMS = {
    "always": """
int 8: `int` + `int` ¦ `int` - `int` ¦ `int` * `int`
int 3: `int` // `divisor` ¦ `int` % `divisor` ¦ -`int` ¦ abs(`int`) ¦ min(`int`, `int`) ¦ max(`int`, `int`, `int`)
int: `bool` + `int` ¦ `bool` + `bool` ¦ int(`bool`) ¦ -`bool` ¦ +`int` ¦ self.tick()
small: abs(`int`) % 4 ¦ `int` % 3
divisor: `int` or 5
bound: `int`
bool 4: `int` < `int` ¦ `int` == `int` ¦ `int` >= `int` ¦ not `test` ¦ `T` == `T` ¦ `T` != `T`
bool 2: `O` < `O` ¦ `O` >= `O` ¦ `int` <= `int` < `int` ¦ `bool` and `bool` ¦ `bool` or `bool`
bool: bool(`T`) ¦ `O` > `O` ¦ `O` <= `O` != `O` ¦ `@optional[T]` is None ¦ `@optional[T]` is not None
bool: `optional[T]` == `T` ¦ `label` in ("a", "x") ¦ `int` not in (1, 2, `int`)
test 4: `bool`
test: `T` ¦ `test` and `test` ¦ `test` or `test`
T: `T` if `test` else `T`
T 0.4: `T` or `T` ¦ `T` and `T` ¦ `optional[T]` or `T`
T 0.5: `T` if `a=@optional[T]` is None else $a
T 0.5: `pair[T,U]`[0] ¦ `pair[U,T]`[1] ¦ `pair[U,T]`[-1] ¦ `pair[T,T]`[`int` % 2] ¦ `pair[T,T]`[`bool`]
O 0.5: min(`O`, `O`) ¦ max(`O`, `O`)
""",
    "bits": """
int 2: `int` & `int` ¦ `int` | `int` ¦ `int` ^ `int` ¦ ~`int` ¦ `int` << `small` ¦ `int` >> `small`
int: `int`.bit_length() ¦ `int`.bit_count() ¦ `int` ** `small` ¦ pow(`int`, 2) ¦ 1 << `int` % 40 ¦ `int` >> 70
int 0.3: pow(`int`, `small`, `divisor`)
bool: `bool` & `bool` ¦ `bool` | `bool` ¦ `bool` ^ `bool` ¦ `a=@bool` is True ¦ `@bool` is `@bool`
pair[int,int] 2: divmod(`int`, `divisor`)
""",
    "floats": """
float 4: `float` + `float` ¦ `float` - `int` ¦ `N` * `float` ¦ `int` / `divisor` ¦ `float` / `divisor`
float: `float` // `divisor` ¦ `float` % `divisor` ¦ `int` % -0.75 ¦ `N` // 0.3 ¦ -`float` ¦ abs(`float`)
float: float(`int`) ¦ `float` ** 2 ¦ abs(`N`) ** 0.5 ¦ 2 ** -(`small` + 1) ¦ WEIGHTS[`label`] ¦ 0.9 ** `small`
float 0.3: round(`float`, 1) ¦ -0.0
int: int(`float`) ¦ round(`float`) ¦ round(`int`)
bool: `float` < `int` ¦ `int` == `float` ¦ `float`.is_integer()
number: `number` + `number` ¦ `number` * `int` ¦ max(`int`, `float`) ¦ min(`float`, `int`) ¦ -`number`
number: abs(`number`) ¦ `number` // `divisor` ¦ 2 ** (`int` % 5 - 2) ¦ sum(`iterable[float]`)
pair[float,float]: divmod(`float`, `divisor`)
""",
    "math": """
float: math.sqrt(abs(`N`)) ¦ math.log(abs(`N`) + 1) ¦ math.tanh(`N`) ¦ math.exp(-abs(`N`)) ¦ math.pi
float 0.5: math.hypot(`N`, `N`) ¦ math.copysign(`float`, `N`) ¦ math.fabs(`N`) ¦ math.log2(abs(`int`) + 1)
float 0.5: math.sin(`N`) ¦ math.atan2(`N`, `float`) ¦ math.pow(`N`, `small`) ¦ math.dist(`Point`, `Point`)
int: math.floor(`N`) ¦ math.ceil(`N`) ¦ math.gcd(`int`, `int`) ¦ math.isqrt(abs(`int`)) ¦ math.trunc(`float`)
int 0.5: math.comb(`small` + 2, `small`) ¦ math.factorial(`small`) ¦ math.prod(`iterable[int]`)
bool: math.isinf(`float`) ¦ `N` < math.inf ¦ math.isclose(`float`, `N`)
number: min(math.inf, `int`) ¦ max(-math.inf, `N`) ¦ min(`int`, float("inf"))
""",
    "objects": """
int 2: `Point`.x ¦ `Point`[1] ¦ `Card`.value ¦ `Piece`.health ¦ `Piece`.worth() ¦ `Piece`.hit(`int`)
int: `Piece`.hit() ¦ `Piece`.bonus ¦ `Rank`.value ¦ `Rank` + `int` ¦ int(`Rank`) ¦ `Table`.spread
int: self.clamp(`int`) ¦ self.clamp(`int`, high=`int`) ¦ sum(`Point`) ¦ len(Colour)
float: `Bag`.weight
bool: `Piece`.alive ¦ isinstance(`Piece`, King) ¦ `Colour` is `Colour` ¦ `Rank` == `int` ¦ `Piece` is `Piece`
bool: `Point` == `pair[int,int]` ¦ `Colour` is not Colour.RED ¦ type(`Piece`) is Piece ¦ `Table` == `Table`
bool: isinstance(`mixed`, int) ¦ isinstance(`mixed`, (str, float)) ¦ `mixed` == `int`
label: `Card`.suit ¦ `Colour`.value
Colour: `Colour`.following ¦ `Piece`.colour ¦ Colour("abx"[`int` % 3]) ¦ list(Colour)[`int` % 3]
Rank: Rank(`int` % 2)
Point: `Point`.moved() ¦ `Point`.moved(dy=`int`, dx=`int`) ¦ `Point`._replace(y=`int`) ¦ Point(*`pair[int,int]`)
Card: dataclasses.replace(`Card`, value=`int`)
Piece: copy.copy(`Piece`)
Table: `Table`.clone()
list[int]: `Bag`.items
pair[int,int]: STEPS[`int` % 4]
iterable[Colour] 3: Colour
iterable[int]: `Point`
iterable[list[int]] 3: `Table`.rows()
T 0.2: copy.deepcopy(`T`)
""",
    "calls": """
T 0.5: same(`T`) ¦ choose(`T`, `T`, early=`bool`) ¦ choose(second=`T`, first=`T`)
T 2: `@function[U,T]`(`U`)
T 0.3: (lambda $x, $y=`T`: `T; x:U y:T`)(`U`) ¦ (`function[U,T]` if `test` else `function[U,T]`)(`U`)
int: total(`int`, `int`) ¦ total(*`list[int]`, start=`int`) ¦ total() ¦ (min if `test` else max)(`int`, `int`)
list[T]: push(`list[T]`, `T`)
""",
    "huge ints": """
int 4: 2**62 + `int` ¦ 2**63 - 1 - `small` ¦ -(2**63) + `small` ¦ 2**53 + `int` ¦ 3037000500 * `int`
int 2: 2**63 + `int` ¦ MASK ¦ 1 << 60 + `small` ¦ `int` << 62 ¦ 1 << 80 ¦ `int` ** 20 ¦ ~`int` & MASK
int 3: `int` * 0x9E3779B97F4A7C15 & MASK ¦ (`int` * 0x9E3779B97F4A7C15 & MASK) >> 58 ¦ `int` << 61 & MASK
int 2: `int` * 6364136223846793005 % 2**64 ¦ `int` * 2**61 % 1000003 ¦ `int` * 2**62 & 0xFFFF ¦ `a=@int` & -$a
float 2: float(2**53 + `int`) ¦ (2**53 + `int`) / `divisor` ¦ 1e18 * `int` ¦ 9.223372036854775807e18
bool 2: 2**53 + `int` == float(2**53) ¦ 2**63 - 1 < `float`
""",
    "bitboards": """
bits 2: `bits` & `int` ¦ `bits` | `bits` ¦ `bits` ^ `bits` ¦ `bits` >> `places` ¦ `int` & MASK ¦ `int` % 2**64
bits: `a=bits` & -$a ¦ `a=bits` & $a - 1 ¦ `bits` & ~`bits` ¦ `bits` << `places` & `bits` ¦ `bits` // `bits`
bits: `bits` * `bits` & MASK ¦ `bits` + `int` & MASK ¦ `int` % `bits` ¦ `bits` * `bits` >> 58 & 63
bits: min(`bits`, `bits`) ¦ max(`bits`, `int`) ¦ `bits` if `test` else 0 ¦ abs(`bits` - `bits`)
int 30: `bits`
int 5: `bits` + `int` ¦ `int` - `bits` ¦ -`bits` ¦ ~`bits` ¦ `bits` * `small` ¦ `int` << `places` ¦ `int` | `bits`
int 3: `int` >> `places` ¦ `int` & `int` ¦ `int` ^ `bits` ¦ `int`.bit_count() ¦ `int`.bit_length()
int 2: EDGES[n % 3][1] ¦ self.keys[n % 3] ¦ ((`a=bits` & -$a) - 1).bit_count() ¦ 2**62 * `int`
bool 6: `bits` > `int` ¦ `bits` <= `bits` ¦ `int` == `bits` ¦ `bits` in self.words ¦ `bits` < `float`
float 2: float(`int`) ¦ `bits` * 0.5
list[int] 4: sorted([`bits`, `int`, `bits`]) ¦ self.words[::-1]
""",
    "errors": """
int 2: `int` // `int` ¦ `int` % `int` ¦ `int` << `int` % 7 - 1 ¦ `int` >> `int` % 7 - 1 ¦ `optional[int]` + 1
float 2: `float` / `N` ¦ math.sqrt(`N`) ¦ math.log(`N`) ¦ math.exp(`N` * 90) ¦ `float` % `float`
float 2: math.inf ¦ math.inf - math.inf ¦ 1e308 * `N` ¦ `float` ** (`int` % 5 - 2) ¦ 1e200 ** `small`
number: `int` ** (`int` % 5 - 2) ¦ `mixed` + 1
bool: `mixed` < `mixed` ¦ `optional[O]` < `O`
index 6: `int` ¦ 1 ¦ -2
small: `int` % 5 - 1
stride: `int` % 3 - 1
Colour: Colour(`label`)
Rank: Rank(`int`)
T 0.4: `dict[K,T]`[`K`] ¦ `list[T]`.pop() ¦ `deque[T]`.popleft() ¦ next(`generator[T]`) ¦ `dict[K,T]`.pop(`K`)
O: min(`collection[O]`)
int: `list[T]`.index(`T`)
""",
    "built text": """
label 3: str(`int`) ¦ (lambda a, b: f"{a},{b}")(`int`, `label`) ¦ `label` + `label` ¦ `label`[`bound`:`bound`] ¦ `label`.join(`iterable[label]`)
label: "%d-%s" % (`int`, `T`) ¦ "{}:{!r}".format(`O`, `label`) ¦ `label` * `small` ¦ `label`[::`stride`] ¦ self.row
label: (lambda a, b: f"{a:03d}{b:>4}")(`int`, `label`) ¦ (lambda a, b: f"{a:0{b}b}")(`int`, `small`) ¦ "%-3x|%04d" % (`int`, `bool`) ¦ bin(`int`)[2:]
label: `label`.replace(`label`, `label`) ¦ `label`.replace("x", "o", `small`) ¦ `label`.strip(`label`) ¦ `label`.upper()
label: chr(97 + `int` % 5) ¦ `label`.zfill(`small`) ¦ `label`.center(`small` + 2, "-") ¦ (`label` + " ").rstrip()
label: str(`list[int]`) ¦ repr(`pair[label,optional[int]]`) ¦ "{}{}".format(`Colour`, `bool`) ¦ `label`.partition(",")[2]
label: `a=@label`[:`b=small`] + "o" + $a[$b + 1 :] ¦ (`label` or "x")[`index`] ¦ `label`.removeprefix(`label`)
list[label] 4: `label`.split(",") ¦ `label`.split() ¦ `label`.rsplit("x", `small`) ¦ list(`label`) ¦ sorted(`label`)
int 2: int(str(`int`)) ¦ `label`.count(`label`) ¦ `label`.find(`label`, `bound`) ¦ `label`.rfind(`label`) ¦ len(`label`)
int: int(" " + format(`int`, "+x"), 16) ¦ bin(`int`).count("0") ¦ bin(`int`).count("1") ¦ ord((`label` + "a")[:1])
bool 2: `label` in `label` ¦ `label`.startswith((`label`, "x")) ¦ `label`.endswith(`label`) ¦ `label`.isdigit()
bool: `label`.islower() ¦ `label` in {"a", "x", "1"} ¦ `label` in WEIGHTS
in_try 4: `+x:int` = int(`label`) ¦ `+x:int` = `label`.index(`label`) ¦ `+x:label` = `label`[`int`]
""",
    "text": """
label 3: `Colour`.name ¦ `label`.upper() ¦ `label`.lower() ¦ `label`[:1] ¦ "" ¦ `label` + `label`
int 2: len(`label`) ¦ "abxo".find(`label`) ¦ ord("abxo"[`int` % 4])
bool 2: `label` in "xoking" ¦ `label`.isupper() ¦ `label`.startswith("k")
iterable[label] 3: "xo" ¦ `label`
""",
}
