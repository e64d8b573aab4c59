"""The mutation operators. Each gives every edit that it can make at one node."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from syntax import Edit, Node, Source, Splice

Operator = Callable[[Node], Iterator[Splice]]

RELATIONAL = {"<": ["<=", ">"], "<=": ["<", ">="], ">": [">=", "<"], ">=": [">", "<="],
              "==": ["!="], "!=": ["=="]}
ARITHMETIC = {"+": ["-"], "-": ["+"], "*": ["/"], "/": ["*"], "%": ["/"], "<<": [">>"],
              ">>": ["<<"], "+=": ["-="], "-=": ["+="], "*=": ["/="], "/=": ["*="]}
LOGICAL = {"&&": ["||"], "||": ["&&"], "&": ["|"], "|": ["&"], "^": ["|"], "&=": ["|="],
           "|=": ["&="]}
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


OPERATORS: dict[str, Operator] = {
    "relational": swap_operator(RELATIONAL),
    "arithmetic": swap_operator(ARITHMETIC),
    "logical": swap_operator(LOGICAL),
    "constant": shift_constant,
    "negation": negate_condition,
    "deletion": delete_statement,
    "return": change_return,
}


def mutations(source: Source) -> Iterator[Edit]:
    for _, body in source.functions():
        for node in body.written():
            for kind, operator in OPERATORS.items():
                yield from (Edit(kind, source, [splice]) for splice in operator(node))
