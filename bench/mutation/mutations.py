"""The mutation operators. Each gives every edit that it can make at one node."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence

from syntax import Edit, Node, Source, Splice

Operator = Callable[[Node], Iterator[Splice]]

RELATIONAL = {"<": ["<=", ">"], "<=": ["<", ">="], ">": [">=", "<"], ">=": [">", "<="],
              "==": ["!="], "!=": ["=="]}
ARITHMETIC = {"+": ["-"], "-": ["+"], "*": ["/"], "/": ["*"], "%": ["/"], "<<": [">>"],
              ">>": ["<<"], "+=": ["-="], "-=": ["+="], "*=": ["/="], "/=": ["*="]}
LOGICAL = {"&&": ["||"], "||": ["&&"], "&": ["|"], "|": ["&"], "^": ["|"], "&=": ["|="],
           "|=": ["&="]}
SIZE_WORD = re.compile(r"size|len|count|cap|max|limit|end|storage|avail", re.IGNORECASE)
WIDE_INTEGER = re.compile(r"(unsigned )?(int|long|long long)|\w*size_t|\w*[iI]nt(32|64)(_t)?")
PLACE_OF_CONDITION = {"IfStmt": 0, "WhileStmt": 0, "ConditionalOperator": 0, "DoStmt": 1,
                      "ForStmt": 2}
DELETABLE = ("BinaryOperator", "CompoundAssignOperator", "UnaryOperator", "CallExpr", "BreakStmt",
             "ContinueStmt", "GotoStmt")


def swap_operator(swaps: Mapping[str, Sequence[str]]) -> Operator:
    def swap(node: Node) -> Iterator[Splice]:
        if operands := node.operands():
            for opcode in swaps.get(node.opcode, []):
                yield node.replaced(f"{operands[0].text} {opcode} {operands[1].text}")
    return swap


def shift_constant(node: Node) -> Iterator[Splice]:
    if node.kind in ("IntegerLiteral", "CharacterLiteral"):
        yield from (node.replaced(f"({node.text} {sign} 1)") for sign in "+-")


def negate_condition(node: Node) -> Iterator[Splice]:
    if node.kind in PLACE_OF_CONDITION:
        condition = node.children[PLACE_OF_CONDITION[node.kind]]
        if condition.kind:
            yield condition.replaced(f"!({condition.text})")


def delete_statement(node: Node) -> Iterator[Splice]:
    statements = {"CompoundStmt": node.children, "IfStmt": node.children[1:]}.get(node.kind, [])
    if node.kind in ("ForStmt", "WhileStmt", "CaseStmt", "DefaultStmt", "LabelStmt"):
        statements = node.children[-1:]
    yield from (statement.replaced("(void)0") for statement in statements
                if statement.kind in DELETABLE)


def change_return(node: Node) -> Iterator[Splice]:
    if node.kind == "ReturnStmt" and node.children:
        value = node.children[0]
        if value.text not in ("0", "NULL", "false"):
            yield node.replaced("return 0")
        if value.text != "NULL" and not value.type.endswith("*"):
            yield node.replaced(f"return ({value.text}) + 1")


def spoil_error_path(node: Node) -> Iterator[Splice]:
    """Drops a step of the clean-up before an early exit."""
    steps = node.children[1].children if node.kind == "IfStmt" else []
    if steps and steps[-1].kind in ("ReturnStmt", "GotoStmt"):
        yield from (step.replaced("(void)0") for step in steps[:-1] if step.kind in DELETABLE)


def move_bound(node: Node) -> Iterator[Splice]:
    operands = node.operands()
    if not operands or not SIZE_WORD.search(node.text):
        return
    if node.opcode in ("<", "<=", ">", ">="):
        yield node.replaced(f"{operands[0].text} {RELATIONAL[node.opcode][0]} {operands[1].text}")
    elif node.opcode in ("+", "-") and operands[1].text == "1":
        yield node.replaced(operands[0].text)


def narrow_variable(node: Node) -> Iterator[Splice]:
    if node.kind == "DeclStmt" and len(node.children) == 1:
        variable = node.children[0]
        name_at = variable.fields["loc"].get("offset")
        if name_at and variable.kind == "VarDecl" and WIDE_INTEGER.fullmatch(variable.type):
            yield from (Splice(variable.start, name_at, f"{narrow} ") for narrow in ("unsigned char", "short"))


DEEP_OPERATORS: dict[str, Operator] = {
    "error path": spoil_error_path,
    "bound": move_bound,
    "width": narrow_variable,
}
OPERATORS: dict[str, Operator] = {
    "relational": swap_operator(RELATIONAL),
    "arithmetic": swap_operator(ARITHMETIC),
    "logical": swap_operator(LOGICAL),
    "constant": shift_constant,
    "negation": negate_condition,
    "deletion": delete_statement,
    "return": change_return,
}


def edits_by(operators: Mapping[str, Operator], source: Source) -> Iterator[Edit]:
    for _, body in source.functions():
        for node in body.written():
            for kind, operator in operators.items():
                yield from (Edit(kind, source, [splice]) for splice in operator(node))


def mutations(source: Source) -> Iterator[Edit]:
    return edits_by(OPERATORS, source)


def deep_mutations(source: Source) -> Iterator[Edit]:
    return edits_by(DEEP_OPERATORS, source)
