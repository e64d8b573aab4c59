"""Edits every function of a package, in ways that cannot change what it does."""

import re
from collections.abc import Iterator
from pathlib import Path

UNUSED = b" volatile int self_check_unused = 0; (void)self_check_unused;"
MOVES_STACK = b" volatile char self_check_room[40]; self_check_room[0] = 0;"
MOVES_HEAP = b" void *volatile self_check_block = __builtin_malloc(24); __builtin_free(self_check_block);"
MOVES_LINES = b"/* One line,\n   and another. */\nstatic volatile char self_check_padding_%d[72] = {1};\n"

AUXILIARY = re.compile(r"(^|/)(test|example|doc|bench|fuzz|contrib|debian)", re.IGNORECASE)
MAIN = re.compile(rb"\bmain\s*\([^{}]*\{\Z")
# Comments, literals and directives are matched only so that the braces in them are passed over.
TOKEN = re.compile(rb"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'"""
                   rb"|^[ \t]*\#(?:\\\n|/\*.*?\*/|[^\n])*|(?P<code>\S)", re.DOTALL | re.MULTILINE)


def function_bodies(text: bytes) -> Iterator[int]:
    """The offset after each brace that opens a function."""
    depth, before = 0, b""
    for token in TOKEN.finditer(text):
        code = token["code"]
        if code == b"{":
            if depth == 0 and before in (b")", b";"):
                yield token.end()
            depth += 1
        elif code == b"}":
            # Branches of an #if may each open a brace. One in the first column closes them all.
            depth = 0 if text[token.start() - 1:token.start()] == b"\n" else max(depth - 1, 0)
        before = code or before


def edit(text: bytes, mode: str, file_number: int) -> bytes:
    for number, at in reversed(list(enumerate(function_bodies(text)))):
        if mode == "below-main" and MAIN.search(text[max(at - 200, 0):at]):
            continue
        added = UNUSED if mode != "moved" else MOVES_HEAP if number % 8 == 0 else MOVES_STACK
        text = text[:at] + b" {" + added + b" }" + text[at:]
    return MOVES_LINES % file_number + text if mode == "moved" else text


def edit_sources(clone: Path, mode: str) -> None:
    sources = [path for path in clone.rglob("*.c") if not AUXILIARY.search(str(path.relative_to(clone)))]
    for number, path in enumerate(sorted(sources)):
        path.write_bytes(edit(path.read_bytes(), mode, number))
