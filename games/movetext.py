"""What the games with published records have in common."""

import re

from parsearch import InputError

_PART = re.compile(r"\{[^}]*\}|\$\d+|(?<=[\d=])\([NBRQnbrq]\)|[()]|[^{$()]+|.", re.DOTALL)


def main_line(text: str) -> str:
    """`text` without comments in braces, variations in parentheses, and marks such as $1."""
    kept, depth = [], 0
    for part in _PART.findall(text if "}" in text else text.replace("{", "}")):
        depth += (part == "(") - (part == ")")
        if depth < 0 or part in ("{", "}"):
            raise InputError(
                f"a {'parenthesis' if depth < 0 else 'brace'} lacks its partner; add or remove one"
            )
        is_skipped = depth > 0 or part == ")" or part[0] == "{" or (part[1:].isdigit() and part[0] == "$")
        kept.append(" " if is_skipped else part)
    if depth:
        raise InputError("a variation has no end; add a )")
    return "".join(kept)
