"""How each of CPython's opcodes is spelled in the stack code, where it can be read on its own."""

import sys
from typing import Any

from parsearch.compiler.bytecode import advice
from parsearch.compiler.bytecode.decoding import Opcode
from parsearch.compiler.bytecode.instructions import HANDLED

Spelling = list[tuple[str, Any]]

VERSION = sys.version_info[:2]
ITERATOR_SLOTS = 2 if VERSION >= (3, 15) else 1

_NULL = ("null", None)
_NONE = ("const", None)
_POP = ("pop", None)
_CONVERSIONS = ("", "s", "r", "a")


def refusal(sentence: str, pops: int = 0, pushes: int = 0) -> Spelling:
    return [("unsupported", (sentence, pops, pushes))]


def final_refusal(sentence: str) -> Spelling:
    """For a construct after which the stack cannot be followed."""
    return [*refusal(sentence), ("raise", 0)]


_WITHOUT_MEANING = frozenset(
    {"NOP", "RESUME", "PRECALL", "KW_NAMES", "MAKE_CELL", "COPY_FREE_VARS", "TO_BOOL", "END_FOR", "END_SEND"}
)

_FIXED: dict[str, Spelling] = {
    "PUSH_NULL": [_NULL],
    "POP_TOP": [_POP],
    "POP_ITER": [_POP] * ITERATOR_SLOTS,
    "BINARY_SUBSCR": [("item", None)],
    "STORE_SUBSCR": [("set_item", None)],
    "DELETE_SUBSCR": [("delete_item", None)],
    "BINARY_SLICE": [_NONE, ("slice", None), ("item", None)],
    "STORE_SLICE": [_NONE, ("slice", None), ("set_item", None)],
    "UNARY_NEGATIVE": [("unary", "-")],
    "UNARY_POSITIVE": [("unary", "+")],
    "UNARY_INVERT": [("unary", "~")],
    "UNARY_NOT": [("unary", "not")],
    "INTRINSIC_UNARY_POSITIVE": [("unary", "+")],
    "LIST_TO_TUPLE": [("list_to_tuple", None)],
    "INTRINSIC_LIST_TO_TUPLE": [("list_to_tuple", None)],
    "GET_ITER": [("iter", None)],
    "GET_YIELD_FROM_ITER": [("iter", None)],
    "YIELD_VALUE": [("yield", None)],
    "RETURN_VALUE": [("return", None)],
    "RERAISE": [("raise", 1)],
    "PUSH_EXC_INFO": [("load", HANDLED), ("swap", 2), ("copy", 1), ("store", HANDLED)],
    "POP_EXCEPT": [("store", HANDLED)],
    "CHECK_EXC_MATCH": [("is_caught", None)],
    "CHECK_EG_MATCH": final_refusal(advice.EXCEPT_STAR),
    "LOAD_ASSERTION_ERROR": [("const", AssertionError)],
    "MATCH_SEQUENCE": [("is_sequence", None)],
    "MATCH_MAPPING": [("is_mapping", None)],
    "MATCH_KEYS": [("match_keys", None)],
    "GET_LEN": [("length", None)],
    "BEFORE_WITH": refusal(advice.WITH, 1, 2),
    "LOAD_BUILD_CLASS": refusal(advice.CLASS, 0, 1),
    "DELETE_ATTR": refusal(advice.DELETE_ATTRIBUTE, 1, 0),
    "GET_AITER": refusal(advice.ASYNC, 1, 1),
    "INTRINSIC_TYPEALIAS": refusal(advice.TYPE_PARAMETERS, 1, 1),
    "INTRINSIC_TYPEVAR": final_refusal(advice.TYPE_PARAMETERS),
    "INTRINSIC_TYPEVARTUPLE": final_refusal(advice.TYPE_PARAMETERS),
    "INTRINSIC_PARAMSPEC": final_refusal(advice.TYPE_PARAMETERS),
    "INTRINSIC_TYPEVAR_WITH_BOUND": final_refusal(advice.TYPE_PARAMETERS),
    "INTRINSIC_TYPEVAR_WITH_CONSTRAINTS": final_refusal(advice.TYPE_PARAMETERS),
    "BUILD_TEMPLATE": refusal(advice.TEMPLATE, 2, 1),
}

_TAKING_THE_VALUE = {
    "LOAD_CONST": "const",
    "LOAD_SMALL_INT": "const",
    "LOAD_FAST": "load",
    "LOAD_FAST_CHECK": "load",
    "LOAD_FAST_BORROW": "load",
    "LOAD_DEREF": "load",
    "LOAD_CLOSURE": "load",
    "LOAD_FAST_AND_CLEAR": "save",  # resolved by `hidden_slots`
    "STORE_FAST": "store",
    "STORE_DEREF": "store",
    "DELETE_FAST": "delete",
    "DELETE_DEREF": "delete",
    "IMPORT_NAME": "import",
    "STORE_ATTR": "set_attr",
    "COMPARE_OP": "compare",
    "FOR_ITER": "next",
    "JUMP_FORWARD": "jump",
    "JUMP_BACKWARD": "jump",
    "JUMP_BACKWARD_NO_INTERRUPT": "jump",
    "POP_JUMP_IF_TRUE": "jump_if_true",
    "POP_JUMP_IF_FALSE": "jump_if_false",
}

_TAKING_THE_NUMBER = {
    "COPY": "copy",
    "SWAP": "swap",
    "BUILD_TUPLE": "tuple",
    "BUILD_LIST": "list",
    "BUILD_SET": "set",
    "BUILD_MAP": "dict",
    "BUILD_CONST_KEY_MAP": "dict_with_keys",
    "BUILD_STRING": "join",
    "LIST_APPEND": "append",
    "LIST_EXTEND": "extend",
    "SET_ADD": "add",
    "SET_UPDATE": "update",
    "DICT_UPDATE": "update",
    "DICT_MERGE": "update",
    "MAP_ADD": "insert",
    "UNPACK_SEQUENCE": "unpack",
    "MATCH_CLASS": "match_class",
}

# By their text, which is all that `dis` gives in every version.
COMMON_CONSTANTS = {
    **{repr(value): value for value in (None, True, False, "", -1, (), all, any)},
    **{kind.__name__: kind for kind in (AssertionError, NotImplementedError, tuple, list, set, frozenset)},
}


def spell(opcode: Opcode) -> Spelling:
    name, number, value, text, *_ = opcode
    name = name.replace("_FORWARD_IF_", "_IF_").replace("_BACKWARD_IF_", "_IF_")
    if name.startswith("CALL_INTRINSIC_"):
        name = text
    if name in _WITHOUT_MEANING:
        return []
    if name in _FIXED:
        return _FIXED[name]
    if name in _TAKING_THE_VALUE:
        return [(_TAKING_THE_VALUE[name], value)]
    if name in _TAKING_THE_NUMBER:
        return [(_TAKING_THE_NUMBER[name], number)]
    null_if_flagged: Spelling = [_NULL] if number & 1 else []
    match name:
        case "LOAD_GLOBAL" if VERSION < (3, 13):  # the global may be only the start of the callable
            return [*null_if_flagged, ("global", value)]
        case "LOAD_GLOBAL":
            return [("global", value), *null_if_flagged]
        case "LOAD_ATTR":
            return [("attr", value), *(null_if_flagged if VERSION >= (3, 12) else [])]
        case "LOAD_METHOD":
            return [("attr", value), _NULL]
        case "LOAD_SUPER_ATTR":
            return [("super", None), ("attr", value), *null_if_flagged]
        case "LOAD_COMMON_CONSTANT" if text in COMMON_CONSTANTS:
            return [("const", COMMON_CONSTANTS[text])]
        case "RAISE_VARARGS":  # nothing compiled can read a cause
            return [*[("load", HANDLED)] * (number == 0), *[_POP] * (number == 2), ("raise", 1)]
        case "IMPORT_FROM":
            return [("copy", 1), ("attr", value)]
        case "RETURN_CONST":
            return [("const", value), ("return", None)]
        case "BINARY_OP":
            return [("item", None) if text == "[]" else ("binary", text)]
        case "IS_OP":
            return [("compare", "is not" if number else "is")]
        case "CONTAINS_OP":
            return [("compare", "not in" if number else "in")]
        case "BUILD_SLICE":
            return [*([_NONE] if number == 2 else []), ("slice", None)]
        case "UNPACK_EX":
            return [("unpack_star", (number & 0xFF, number >> 8))]
        case "FORMAT_VALUE":
            return [*([] if number & 4 else [("const", "")]), ("format", _CONVERSIONS[number & 3])]
        case "FORMAT_SIMPLE":
            return [("const", ""), ("format", "")]
        case "FORMAT_WITH_SPEC":
            return [("format", "")]
        case "CONVERT_VALUE":
            return [("const", ""), ("format", _CONVERSIONS[number])]
        case "POP_JUMP_IF_NONE":
            return [_NONE, ("compare", "is"), ("jump_if_true", value)]
        case "POP_JUMP_IF_NOT_NONE":
            return [_NONE, ("compare", "is"), ("jump_if_false", value)]
        case "JUMP_IF_TRUE_OR_POP":
            return [("copy", 1), ("jump_if_true", value), _POP]
        case "JUMP_IF_FALSE_OR_POP":
            return [("copy", 1), ("jump_if_false", value), _POP]
        case "STORE_GLOBAL":
            return refusal(advice.changed_global(value), 1, 0)
        case "DELETE_GLOBAL":
            return refusal(advice.changed_global(value))
        case "LOAD_SPECIAL":  # one for each end of a `with`, which is refused once
            return refusal(advice.WITH, 1, 2) if text == "__exit__" else [_NULL]
        case "BUILD_INTERPOLATION":
            return refusal(advice.TEMPLATE, 2 + (number & 1), 1)
    return final_refusal(advice.unknown_construct())
