"""Rewrites that keep behaviour. Each is made only where its conditions make it safe."""

import re
from collections.abc import Callable, Iterator

from syntax import Edit, Node, Source, Splice

MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
DUAL = {"&&": "||", "||": "&&"}


def is_pure(expression: Node) -> bool:
    return not any(node.kind in ("CallExpr", "CompoundAssignOperator", "StmtExpr", "VAArgExpr")
                   or node.opcode in ("=", "++", "--") for node in expression.walk())


def swap_branches(node: Node, _function: Node) -> list[Splice]:
    if node.kind != "IfStmt" or len(node.children) != 3:
        return []
    condition, then, otherwise = node.children
    return [Splice(node.start, otherwise.end_of_statement(),
                   f"if (!({condition.text})) {{ {otherwise.statement_text()} }} "
                   f"else {{ {then.statement_text()} }}")]


def apply_de_morgan(node: Node, _function: Node) -> list[Splice]:
    if node.opcode not in DUAL or not (operands := node.operands()):
        return []
    return [node.replaced(f"!(!({operands[0].text}) {DUAL[node.opcode]} !({operands[1].text}))")]


def mirror_comparison(node: Node, _function: Node) -> list[Splice]:
    if node.opcode not in MIRRORED or not (operands := node.operands()) or not is_pure(node):
        return []
    return [node.replaced(f"({operands[1].text}) {MIRRORED[node.opcode]} ({operands[0].text})")]


def turn_for_into_while(node: Node, _function: Node) -> list[Splice]:
    if node.kind != "ForStmt" or any(inner.kind == "ContinueStmt" for inner in node.walk()):
        return []
    start, _, condition, step, body = node.children
    if not (start.kind and condition.kind and step.kind):
        return []
    return [Splice(node.start, body.end_of_statement(),
                   f"{{ {start.statement_text()} while (1) {{ if (!({condition.text})) break; "
                   f"{body.statement_text()} {step.text}; }} }}")]


def extract_condition(node: Node, function: Node) -> list[Splice]:
    if node.kind != "IfStmt" or not is_pure(condition := node.children[0]):
        return []
    parts = list(condition.walk())
    local_ids = {inner.fields["id"] for inner in function.walk() if inner.kind.endswith("VarDecl")}
    used = [part.fields["referencedDecl"] for part in parts if part.kind == "DeclRefExpr"]
    variables = {variable["name"]: variable for variable in used if variable["id"] in local_ids}
    types = {name: variable["type"]["qualType"] for name, variable in variables.items()}
    takes_address = any(part.kind == "UnaryOperator" and part.opcode == "&" for part in parts)
    # The call reads every variable, even one that a short circuit left unread and unset.
    may_read_unset = (any(part.opcode in DUAL or part.kind == "ConditionalOperator"
                          for part in parts)
                      and any(variable["kind"] == "VarDecl" for variable in variables.values()))
    if not types or takes_address or may_read_unset or any("[" in type for type in types.values()):
        return []
    parameters = ", ".join(f"{type} {name}" for name, type in types.items())
    helper = f"static int condition_holds({parameters}) {{ return ({condition.text}) ? 1 : 0; }}\n"
    return [condition.replaced(f"condition_holds({', '.join(types)})"),
            Splice(function.start, function.start, helper)]


def pad_allocation(node: Node, _function: Node) -> list[Splice]:
    if node.kind != "CallExpr" or len(node.children) != 2:
        return []
    callee, size = node.children
    if not re.search(r"(malloc|\ballocate)$", callee.text):
        return []
    return [size.replaced(f"({size.text}) | 31")]  # unlike a sum, this cannot wrap around


AT_A_NODE: dict[str, Callable[[Node, Node], list[Splice]]] = {
    "swap branches": swap_branches,
    "De Morgan": apply_de_morgan,
    "mirror comparison": mirror_comparison,
    "for into while": turn_for_into_while,
    "extract condition": extract_condition,
    "pad allocation": pad_allocation,
}


def rename_static(function: Node) -> list[Splice]:
    if function.fields.get("storageClass") != "static":
        return []
    return [Splice(use.start(), use.end(), f"{function.name}_renamed")
            for use in re.finditer(rf"(?<![\w.>]){function.name}\b", function.source.text)]


def reorder_fields(record: Node) -> list[Splice]:
    """Exchanges the first and the last field of a struct that no caller can see."""
    source = record.source
    implementation = re.search(r"^#ifdef \w+_IMPLEMENTATION", source.text, re.MULTILINE)
    is_private = not implementation or record.start > implementation.start()
    fields = [child for child in record.children if child.kind == "FieldDecl"]
    if record.fields.get("tagUsed") != "struct" or not is_private or len(fields) < 2:
        return []
    if len({field.start for field in fields}) < len(fields):  # as in `int x, y;`
        return []
    owners = [node for node in source.declarations if node.start <= record.start < node.end]
    if any(owner.kind == "VarDecl" for owner in owners):  # its initializer names no type
        return []
    names = {owner.name for owner in owners}
    for declaration in source.declarations:
        for node in declaration.walk():
            if (node.kind == "InitListExpr" and names & set(re.findall(r"\w+", node.type))
                    and not re.fullmatch(r"([{},\s0]|NULL)*", node.text)):
                return []  # its values go by position
    return [fields[0].replaced(fields[-1].text), fields[-1].replaced(fields[0].text)]


def rewrites(source: Source) -> Iterator[Edit]:
    found = [("reorder fields", reorder_fields(node)) for node in source.declarations
             if node.kind == "RecordDecl"]
    for function, body in source.functions():
        found.append(("rename static", rename_static(function)))
        found += [(kind, rewrite(node, function)) for node in body.written()
                  for kind, rewrite in AT_A_NODE.items()]
    return (Edit(kind, source, splices) for kind, splices in found if splices)
