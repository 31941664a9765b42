"""What the user is told about Python that the stack code cannot express."""

import platform

EXCEPT_STAR = "`except*` cannot be compiled: use `except`"
WITH = "`with` cannot be compiled: do that work outside the compiled methods"
CLASS = "a class defined inside a function cannot be compiled: move it to the top level of the file"
DELETE_ATTRIBUTE = "deleting an attribute cannot be compiled: set it to None instead"
ASYNC = "`async` and `await` cannot be compiled: use an ordinary function or generator"
TYPE_PARAMETERS = (
    "a `type` statement or type parameters inside a function cannot be compiled: "
    "move the definition to the top level of the file"
)
TEMPLATE = "a t-string cannot be compiled: use an f-string or a tuple"
YIELD_FROM_VALUE = "the value of `yield from` cannot be compiled: yield that value like the others"


def changed_global(name: str) -> str:
    return f"changing the global variable `{name}` cannot be compiled: keep it in an attribute of the game"


def unknown_construct() -> str:
    return f"this line cannot be compiled as Python {platform.python_version()} writes it: put it another way"
