"""Makes every one-line mutant of a Python source."""

import ast
import copy
from collections.abc import Iterator
from dataclasses import dataclass

# An operator's name, the node that it replaces, and the code in its place.
Edit = tuple[str, ast.expr | ast.stmt, str]

COMPARISONS: dict[type[ast.cmpop], list[ast.cmpop]] = {
    ast.Lt: [ast.LtE(), ast.NotEq()],
    ast.LtE: [ast.Lt(), ast.Eq()],
    ast.Gt: [ast.GtE(), ast.NotEq()],
    ast.GtE: [ast.Gt(), ast.Eq()],
    ast.Eq: [ast.LtE(), ast.GtE(), ast.NotEq()],
    ast.NotEq: [ast.Lt(), ast.Gt(), ast.Eq()],
    ast.In: [ast.NotIn()],
    ast.NotIn: [ast.In()],
}
ARITHMETIC: dict[type[ast.operator], ast.operator] = {
    ast.Add: ast.Sub(),
    ast.Sub: ast.Add(),
    ast.Mult: ast.Add(),
    ast.FloorDiv: ast.Mod(),
    ast.Mod: ast.FloorDiv(),
}
OPPOSITES = {"min": "max", "max": "min", "any": "all", "all": "any"}


@dataclass(frozen=True)
class Mutant:
    line: int
    column: int
    operator: str
    # The changed line, without its indentation.
    code: str
    source: str


def mutants(source: str) -> list[Mutant]:
    """No two have the same source."""
    lines, found = source.split("\n"), dict[str, Mutant]()
    for parent in ast.walk(ast.parse(source)):
        for operator, node, code in _edits(parent):
            if node.lineno != node.end_lineno:
                continue
            # Columns count bytes.
            old = lines[node.lineno - 1].encode()
            new = old[: node.col_offset].decode() + code + old[node.end_col_offset :].decode()
            changed = "\n".join([*lines[: node.lineno - 1], new, *lines[node.lineno :]])
            mutant = Mutant(node.lineno, node.col_offset, operator, new.strip(), changed)
            found.setdefault(changed, mutant)
    return list(found.values())


def _edits(node: ast.AST) -> Iterator[Edit]:
    match node:
        case ast.Compare(left, operators, comparators):
            for at, operator in enumerate(operators):
                for other in COMPARISONS.get(type(operator), []):
                    changed = [*operators[:at], other, *operators[at + 1 :]]
                    yield "comparison", node, _with(node, ops=changed)
            if len(operators) == 2:
                middle, right = comparators
                yield "drop-bound", node, _code(ast.Compare(left, operators[:1], [middle]))
                yield "drop-bound", node, _code(ast.Compare(middle, operators[1:], [right]))
        case ast.BoolOp(operator, operands):
            is_and = isinstance(operator, ast.And)
            yield "and-or", node, _with(node, op=ast.Or() if is_and else ast.And())
            for operand in operands:
                yield "drop-condition", operand, str(is_and)
        case ast.If(test) | ast.IfExp(test):
            yield "drop-condition", test, "False"
            yield "drop-condition", test, "True"
            yield "negation", test, _code(ast.UnaryOp(ast.Not(), test))
        case ast.comprehension(ifs=tests):
            for test in tests:
                yield "drop-condition", test, "True"
        case ast.UnaryOp(ast.Not() | ast.USub(), operand):
            yield "negation", node, _code(operand)
        case ast.BinOp(op=operator) if type(operator) in ARITHMETIC:
            yield "arithmetic", node, _with(node, op=ARITHMETIC[type(operator)])
        case ast.Constant(bool(value)):
            yield "negation", node, str(not value)
        case ast.Constant(int(value)):
            yield "off-by-one", node, str(value + 1)
            yield "off-by-one", node, str(value - 1)
        case ast.Constant(str(letters)) if letters.isalpha() and len(letters) > 1:
            for at in range(len(letters)):
                yield "drop-element", node, repr(letters[:at] + letters[at + 1 :])
        case ast.Tuple(elements, ast.Load()) | ast.List(elements, ast.Load()) | ast.Set(elements):
            for at in range(len(elements)):
                yield "drop-element", node, _with(node, elts=elements[:at] + elements[at + 1 :])
        case ast.Call(ast.Name("abs"), [argument]):
            yield "call", node, _code(argument)
        case ast.Name(name) if name in OPPOSITES:
            yield "call", node, OPPOSITES[name]
        case ast.Expr(ast.Constant()):
            pass  # A docstring.
        case ast.Assign() | ast.AugAssign() | ast.Expr() | ast.Break() | ast.Continue():
            yield "drop-statement", node, "pass"


def _code(node: ast.expr) -> str:
    code = ast.unparse(node)
    return code if isinstance(node, ast.Tuple | ast.List | ast.Set) else f"({code})"


def _with(node: ast.expr, **fields: object) -> str:
    changed = copy.copy(node)
    vars(changed).update(fields)
    return _code(changed)
