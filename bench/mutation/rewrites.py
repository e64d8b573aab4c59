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


def variables_in(node: Node) -> set[str]:
    return {part.fields["referencedDecl"]["id"] for part in node.walk() if part.kind == "DeclRefExpr"
            and part.fields["referencedDecl"]["kind"].endswith("VarDecl")}


def unaliased_locals(function: Node) -> set[str]:
    own = {node.fields["id"] for node in function.walk() if node.kind.endswith("VarDecl")
           and "storageClass" not in node.fields and "[" not in node.type}
    return own.difference(*(variables_in(node) for node in function.walk()
                            if node.kind == "UnaryOperator" and node.opcode == "&"))


def is_plain_assignment(node: Node) -> bool:
    return (node.opcode == "=" or node.kind == "CompoundAssignOperator") and not node.is_in_macro \
        and all(is_pure(child) for child in node.children)


def is_independent(local: Node, other: Node, function: Node) -> bool:
    """Whether the first assignment touches only locals, and the two share none that they write."""
    reads_memory = any(part.kind in ("MemberExpr", "ArraySubscriptExpr")
                       or (part.kind == "UnaryOperator" and part.opcode == "*") for part in local.walk())
    return (not reads_memory and variables_in(local) <= unaliased_locals(function)
            and not variables_in(local.children[0]) & variables_in(other)
            and not variables_in(other.children[0]) & variables_in(local))


def swap_statements(node: Node, function: Node) -> list[Splice]:
    pairs = zip(node.children, node.children[1:]) if node.kind == "CompoundStmt" else ()
    for first, second in pairs:
        if (is_plain_assignment(first) and is_plain_assignment(second)
                and (is_independent(first, second, function) or is_independent(second, first, function))):
            return [first.replaced(second.text), second.replaced(first.text)]
    return []


def tested_values(condition: Node) -> list[tuple[Node, Node]] | None:
    """Each subject and its literal, in `a == 1 || a == 2`."""
    condition = condition.without_wrappers()
    if not (operands := condition.operands()):
        return None
    if condition.opcode == "||":
        left, right = (tested_values(operand) for operand in operands)
        return left + right if left and right else None
    value = operands[1].without_wrappers()
    is_test = (condition.opcode == "==" and value.kind in ("IntegerLiteral", "CharacterLiteral")
               and re.fullmatch(r"(unsigned )?(int|long)", operands[0].type))
    return [(operands[0], value)] if is_test else None


def turn_ifs_into_switch(node: Node, _function: Node) -> list[Splice]:
    tests: list[tuple[Node, Node]] = []
    arms = ""
    rest: Node | None = node
    while rest and rest.kind == "IfStmt" and (values := tested_values(rest.children[0])):
        tests += values
        arms += "".join(f"case {value.text}: " for _, value in values)
        arms += f"{{ {rest.children[1].statement_text()} }} break; "
        rest = rest.children[2] if len(rest.children) == 3 else None
    if (len(tests) < 2 or len({subject.text for subject, _ in tests}) > 1 or not is_pure(tests[0][0])
            or any(inner.kind in ("BreakStmt", "CaseStmt", "DefaultStmt") for inner in node.walk())):
        return []
    default = f"default: {{ {rest.statement_text()} }}" if rest else ""
    return [Splice(node.start, node.end_of_statement(),
                   f"switch ({tests[0][0].text}) {{ {arms}{default} }}")]


def result_type(function: Node) -> str:
    return function.type.partition("(")[0].strip()


def make_single_exit(node: Node, function: Node) -> list[Splice]:
    returns = [inner for inner in node.written() if inner.kind == "ReturnStmt" and inner.children] \
        if node is function.children[-1] else []
    if len(returns) < 2 or returns[-1] is not node.children[-1]:
        return []
    return [*(Splice(each.start, each.end_of_statement(),
                     f"{{ exit_value = ({each.children[0].text}); goto single_exit; }}")
              for each in returns),
            Splice(node.start + 1, node.start + 1, f" {result_type(function)} exit_value; "),
            Splice(node.end - 1, node.end - 1, "single_exit: return exit_value; ")]


BIT_TRICKS = {"&": "~(~{0} | ~{1})", "|": "(({0} ^ {1}) | ({0} & {1}))", "^": "(({0} | {1}) & ~({0} & {1}))"}
UNSIGNED_TRICKS = {"-": "({0} + ~{1} + 1)", "+": "(({0} ^ {1}) + (({0} & {1}) << 1))",
                   "%": "({0} - {0} / {1} * {1})"}


def restate_arithmetic(node: Node, _function: Node) -> list[Splice]:
    is_unsigned = re.fullmatch(r"unsigned (int|long)|size_t|uint(32|64)_t", node.type)
    trick = {**BIT_TRICKS, **(UNSIGNED_TRICKS if is_unsigned else {})}.get(node.opcode)
    if not trick or not (operands := node.operands()) or not is_pure(node):
        return []
    return [node.replaced(trick.format(*(f"({node.type})({each.text})" for each in operands)))]


def inline_helper(node: Node, _function: Node) -> list[Splice]:
    """Of a static function that only returns an expression of its parameters."""
    callee = node.children[0].without_wrappers().text if node.kind == "CallExpr" else None
    for helper, body in node.source.functions() if callee else ():
        parameters = [child for child in helper.children if child.kind == "ParmVarDecl"]
        if (helper.name != callee or helper.fields.get("storageClass") != "static"
                or [child.kind for child in body.children] != ["ReturnStmt"] or body.is_in_macro
                or not body.children[0].children or len(parameters) != len(node.children) - 1
                or not variables_in(body) <= {each.fields["id"] for each in parameters}):
            continue
        passed = "".join(f"__typeof__({each.type}) passed_{each.name} = {argument.text}; "
                         for each, argument in zip(parameters, node.children[1:]))
        named = "".join(f"__typeof__({each.type}) {each.name} = passed_{each.name}; " for each in parameters)
        value = f"({result_type(helper)})({body.children[0].children[0].text})"
        return [node.replaced(f"({{ {passed}({{ {named}{value}; }}); }})")]
    return []


AT_A_NODE: dict[str, Callable[[Node, Node], list[Splice]]] = {
    "swap branches": swap_branches,
    "De Morgan": apply_de_morgan,
    "mirror comparison": mirror_comparison,
    "for into while": turn_for_into_while,
    "extract condition": extract_condition,
    "pad allocation": pad_allocation,
    "swap statements": swap_statements,
    "ifs into switch": turn_ifs_into_switch,
    "single exit": make_single_exit,
    "arithmetic": restate_arithmetic,
    "inline helper": inline_helper,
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
