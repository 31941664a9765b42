"""The ways in which code can hold a rule. In each text, `VALUE` stands for the rule's present value."""

from typing import NamedTuple


class Holder(NamedTuple):
    read: str
    """The expression by which a method gets the value."""
    in_place: str | None = None
    """A statement that edits the loaded game, in its module. One that names `board` runs for each board."""
    top: str = ""
    """What the module has above the class."""
    members: str = ""
    init: str = ""
    """With `option`, if the value is the constructor's."""
    play: str = ""
    base: str = "parsearch.Board"
    helper: str = ""
    """The module `race_rules`."""
    takes: type = object
    """`int` if it cannot hold a table, and `range` if it cannot hold a negative number either."""
    compiles: bool = True
    is_hidden: bool = False
    """No reading of the code can show the value, so a stored file can go only by how the game plays."""

    @property
    def is_option(self):
        return "option" in self.init


_CONSTANT = "RULE = VALUE"
_FUNCTION = "def rule():\n    return VALUE"
_METHOD = "def rule(self):\n    return VALUE"
_CLOSURE = (
    "def holding(value):\n    def rule():\n        return value\n    return rule\nrule = holding(VALUE)"
)
_READ_FILE = "ast.literal_eval(pathlib.Path(DATA_FILE).read_text())"
_DECORATOR = """
def answering(value):
    def decorate(method):
        @functools.wraps(method)
        def wrapper(self):
            return value if method(self) else None
        return wrapper
    return decorate
"""
_LAZY = """
LOADED = None
def rule():
    global LOADED
    if LOADED is None:
        LOADED = {}
    return LOADED
"""
_MEMO = """
RULE, MEMO = VALUE, {}
def rule(left):
    if left not in MEMO:
        MEMO[left] = RULE
    return MEMO[left]
"""
_PLAYER = "class Player:\n    def __init__(self, rule):\n        self.rule, self.taken = rule, 0"

IN_THE_CLASS = {
    "literal": Holder("VALUE"),
    "method": Holder("self.rule()", "Race.rule = lambda self: VALUE", members=_METHOD),
    "class_attribute": Holder("self.rule", "Race.rule = VALUE", members="rule = VALUE"),
    "class_table": Holder("self.rules[0]", "Race.rules[0] = VALUE", members="rules = [VALUE]"),
    "default_argument": Holder(
        "self.rule()",
        "Race.rule.__defaults__ = (VALUE,)",
        members="def rule(self, value=VALUE):\n    return value",
    ),
    "keyword_default": Holder(
        "self.rule()",
        "Race.rule.__kwdefaults__['value'] = VALUE",
        members="def rule(self, *, value=VALUE):\n    return value",
    ),
    "property": Holder(
        "self.rule", "Race.rule = property(lambda self: VALUE)", members=f"@property\n{_METHOD}"
    ),
    "cached_property": Holder("self.rule", members=f"@functools.cached_property\n{_METHOD}"),
    "static_method": Holder(
        "self.rule()", "Race.rule = staticmethod(lambda: VALUE)", members=f"@staticmethod\n{_FUNCTION}"
    ),
    "decorator": Holder(
        "self.rule()",
        "Race.rule = answering(VALUE)(Race.rule.__wrapped__)",
        top=_DECORATOR,
        members="@answering(VALUE)\ndef rule(self):\n    return True",
    ),
    "base_class": Holder(
        "super().rule()",
        "Base.rule = lambda self: VALUE",
        top="class Base(parsearch.Board):\n    def rule(self):\n        return VALUE",
        base="Base",
    ),
    "computed_attribute": Holder(
        "getattr(self, 'RULE'.lower())", "Race.rule = VALUE", members="rule = VALUE"
    ),
    "constant_under_rules_id": Holder("RULE", _CONSTANT, _CONSTANT, "rules_id = 'race'", is_hidden=True),
    "literal_under_rules_id": Holder("VALUE", members="rules_id = 'race'", is_hidden=True),
}

IN_THE_MODULE = {
    "constant": Holder("RULE", _CONSTANT, _CONSTANT),
    "global_dict": Holder("RULES['rule']", "RULES['rule'] = VALUE", "RULES = {'rule': VALUE}"),
    "function": Holder("rule()", "rule.__code__ = (lambda: VALUE).__code__", _FUNCTION),
    "function_attribute": Holder(
        "rules.value", "rules.value = VALUE", "def rules():\n    pass\nrules.value = VALUE"
    ),
    "helper_table": Holder(
        "Runner.table[0]", "Runner.table[0] = VALUE", "class Runner:\n    table = [VALUE]"
    ),
    "helper_table_named_as_log": Holder(
        "Runner.moves[0]",
        "Runner.moves[0] = VALUE",
        "class Runner:\n    moves = [VALUE]",
        init="self.moves = []",
        play="self.moves.append(move)",
    ),
    "helper_object": Holder("HOUSE.rule", "HOUSE.rule = VALUE", f"{_PLAYER}\nHOUSE = Player(VALUE)"),
    "closure": Holder("rule()", "rule.__closure__[0].cell_contents = VALUE", _CLOSURE),
    "partial": Holder(
        "rule()",
        "rule.keywords['value'] = VALUE",
        "def same(value):\n    return value\nrule = functools.partial(same, value=VALUE)",
    ),
    "enum_value": Holder(
        "Rule.CHOSEN.value",
        "Rule = enum.Enum('Rule', {'CHOSEN': VALUE})",
        "class Rule(enum.Enum):\n    CHOSEN = VALUE",
    ),
    "dataclass_field": Holder(
        "RULES.rule",
        "RULES = dataclasses.replace(RULES, rule=VALUE)",
        "@dataclasses.dataclass(frozen=True)\nclass Rules:\n    rule: object = VALUE\nRULES = Rules()",
    ),
    "dataclass_default": Holder(
        "Rules().rule", top="@dataclasses.dataclass\nclass Rules:\n    rule: object = VALUE"
    ),
    "numpy_array": Holder(
        "int(RULES[1])", "RULES[1] = VALUE", "import numpy\nRULES = numpy.array([0, VALUE])", takes=int
    ),
    "computed_global": Holder("globals()['rule'.upper()]", _CONSTANT, _CONSTANT, compiles=False),
    "cached_function": Holder(
        "rule()",
        "RULE = VALUE; rule.cache_clear()",
        f"{_CONSTANT}\n@functools.cache\ndef rule():\n    return RULE",
    ),
    "lazy_global": Holder(
        "rule()", "RULE, LOADED = VALUE, None", f"{_CONSTANT}\n{_LAZY.format('RULE')}", compiles=False
    ),
    "memo": Holder("rule(self.left)", "RULE = VALUE; MEMO.clear()", _MEMO, compiles=False),
}

_IN_HELPER = "import race_rules; race_rules.RULE = VALUE"
ELSEWHERE = {
    "imported_module": Holder("race_rules.RULE", _IN_HELPER, "import race_rules", helper=_CONSTANT),
    "imported_function": Holder(
        "rule()",
        _IN_HELPER,
        "from race_rules import rule",
        helper=f"{_CONSTANT}\ndef rule():\n    return RULE",
    ),
    "import_in_function": Holder(
        "rule()",
        _IN_HELPER,
        "def rule():\n    import race_rules\n    return race_rules.RULE",
        helper=_CONSTANT,
        compiles=False,
    ),
    "computed_import": Holder(
        "importlib.import_module('RACE_RULES'.lower()).RULE",
        _IN_HELPER,
        helper=_CONSTANT,
        compiles=False,
        is_hidden=True,
    ),
    "file_at_import": Holder("RULE", f"RULE = {_READ_FILE}", f"RULE = {_READ_FILE}"),
    "file_in_cached_function": Holder(
        "rule()",
        "rule.cache_clear()",
        f"@functools.cache\ndef rule():\n    return {_READ_FILE}",
        compiles=False,
        is_hidden=True,
    ),
    "file_in_lazy_global": Holder(
        "rule()", "LOADED = None", _LAZY.format(_READ_FILE), compiles=False, is_hidden=True
    ),
}

ON_THE_BOARD = {
    "literal_in_init": Holder("self.rule", "board.rule = VALUE", init="self.rule = VALUE"),
    "attribute": Holder("self.rule", "board.rule = VALUE", init="self.rule = option"),
    "player_in_list": Holder(
        "self.players[self.turn].rule",
        "for player in board.players: player.rule = VALUE",
        _PLAYER,
        init="self.players = [Player(option), Player(option)]",
        play="self.players[self.turn].taken += move",
    ),
    "dict": Holder("self.rules['rule']", "board.rules['rule'] = VALUE", init="self.rules = {'rule': option}"),
    "changing_dict": Holder(
        "self.state['rule']",
        "board.state['rule'] = VALUE",
        init="self.state = {'rule': option, 'taken': 0}",
        play="self.state['taken'] += move",
        takes=int,
    ),
    "changing_tuple": Holder(
        "self.state[0]",
        "board.state = VALUE, board.state[1]",
        init="self.state = option, 0",
        play="self.state = self.state[0], self.state[1] + move",
    ),
    "set": Holder(
        "max(self.rules)", "board.rules.clear(); board.rules.add(VALUE)", init="self.rules = {option}"
    ),
    "length_of_list": Holder(
        "(len(self.cells) - 1)",
        "board.cells[1:] = [0] * VALUE",
        init="self.cells = [0] * (option + 1)",
        play="self.cells[0] += move",
        takes=range,
    ),
    "lambda_on_board": Holder("self.rule()", "board.rule = lambda: VALUE", init="self.rule = lambda: option"),
    "overlooked_counter": Holder(
        "(self.fuel - self.left)",
        "board.fuel = board.left + VALUE",
        init="self.fuel = self.left + option",
        play="self.fuel -= move",
        takes=int,
    ),
}

HOLDERS = IN_THE_CLASS | IN_THE_MODULE | ELSEWHERE | ON_THE_BOARD
