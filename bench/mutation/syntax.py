"""clang's syntax tree of one file, tied to the text, and edits of that text."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from process import output_of

ENCODING = "latin-1"  # one character for each byte, since clang counts in bytes
ARGUMENT_TOKEN = re.compile(r""""(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|/\*.*?\*/|[()]""", re.DOTALL)


@dataclass(frozen=True)
class Splice:
    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Edit:
    """The first splice is the one that a report shows."""
    kind: str
    source: "Source"
    splices: Sequence[Splice]

    def line(self) -> int:
        return self.source.text.count("\n", 0, self.splices[0].start) + 1

    def summary(self) -> str:
        first = self.splices[0]
        texts = (self.source.text[first.start:first.end], first.text)
        one_line = (" ".join(text.split()) for text in texts)
        return "  ->  ".join(text if len(text) <= 70 else f"{text[:67]}..." for text in one_line)

    def write_into(self, tree: Path) -> None:
        text = self.source.text
        for splice in sorted(self.splices, key=lambda splice: -splice.start):
            text = text[:splice.start] + splice.text + text[splice.end:]
        (tree / self.source.name).write_bytes(text.encode(ENCODING))


def end_of_macro_call(text: str, end_of_name: int) -> int:
    if not text[end_of_name:end_of_name + 80].lstrip().startswith("("):
        return end_of_name
    depth = 0
    for token in ARGUMENT_TOKEN.finditer(text, end_of_name):
        depth += {"(": 1, ")": -1}.get(token[0], 0)
        if token[0] == ")" and depth == 0:
            return token.end()
    return end_of_name


class Node:
    def __init__(self, source: "Source", fields: dict[str, Any]) -> None:
        self.source, self.fields = source, fields
        self.kind: str = fields.get("kind", "")  # empty for a part that a `for` leaves out
        self.opcode: str = fields.get("opcode", "")
        self.name: str = fields.get("name", "")
        self.type: str = fields.get("type", {}).get("qualType", "")
        self.children = [Node(source, child) for child in fields.get("inner", [])]
        first, last = (fields.get("range", {}).get(key, {}) for key in ("begin", "end"))
        first_token, last_token = (place.get("expansionLoc", place) for place in (first, last))
        self.start: int = first_token.get("offset", 0)
        self.end: int = last_token.get("offset", 0) + last_token.get("tokLen", 0)
        if "expansionLoc" in last:
            self.end = end_of_macro_call(source.text, self.end)
        self.is_in_macro = "expansionLoc" in first and self.start == last_token.get("offset")

    @property
    def text(self) -> str:
        return self.source.text[self.start:self.end]

    def walk(self) -> Iterator["Node"]:
        yield self
        for child in self.children:
            yield from child.walk()

    def written(self) -> Iterator["Node"]:
        """Like walk, without what a macro expands to."""
        if self.kind and not self.is_in_macro:
            yield self
            for child in self.children:
                yield from child.written()

    def without_wrappers(self) -> "Node":
        is_wrapper = self.kind in ("ParenExpr", "ImplicitCastExpr") and not self.is_in_macro
        return self.children[0].without_wrappers() if is_wrapper else self

    def operands(self) -> tuple["Node", "Node"] | None:
        """Those of a binary operator, if only the operator itself stands between them."""
        if self.kind not in ("BinaryOperator", "CompoundAssignOperator"):
            return None
        left, right = self.children
        is_plain = self.source.text[left.end:right.start].strip() == self.opcode
        return (left, right) if is_plain else None

    def end_of_statement(self) -> int:
        """clang leaves the closing semicolon out of most statements."""
        semicolon = re.compile(r"\s*;").match(self.source.text, self.end)
        return semicolon.end() if semicolon and not self.text.endswith(("}", ";")) else self.end

    def statement_text(self) -> str:
        return self.source.text[self.start:self.end_of_statement()]

    def replaced(self, text: str) -> Splice:
        return Splice(self.start, self.end, text)


def is_in_main_file(declaration: dict[str, Any]) -> bool:
    place = declaration["loc"].get("expansionLoc", declaration["loc"])
    return "offset" in place and "includedFrom" not in place and not declaration.get("isImplicit")


class Source:
    def __init__(self, clang: str, flags: Sequence[str], tree: Path, name: str) -> None:
        self.name = name
        self.text = (tree / name).read_bytes().decode(ENCODING)
        unit = json.loads(output_of([clang, "-fsyntax-only", "-Xclang", "-ast-dump=json", *flags,
                                     tree / name]))
        self.declarations = [Node(self, fields) for fields in unit["inner"]
                             if is_in_main_file(fields)]

    def functions(self) -> Iterator[tuple[Node, Node]]:
        """Each definition, with its body."""
        for node in self.declarations:
            if node.kind == "FunctionDecl":
                yield from ((node, body) for body in node.children if body.kind == "CompoundStmt")
