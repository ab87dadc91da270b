"""Evaluating a sum that a model wrote, without running it as code."""

import ast
import math
import operator
from collections.abc import Callable

from ..tools import ToolError

MAX_LENGTH = 500
_BINARY: dict[type[ast.operator], Callable[[float, float], float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda a, b: a / b,
    ast.FloorDiv: lambda a, b: a // b,
    ast.Pow: math.pow,
}


def evaluate(expression: str) -> float:
    """Works out an arithmetic expression, or raises a tool error."""
    if len(expression) > MAX_LENGTH or set(expression) - set("0123456789+-*/(). "):
        raise ToolError(f"Use only numbers, + - * / and brackets, in at most {MAX_LENGTH} characters.")
    try:
        tree = ast.parse(expression.strip(), mode="eval")
        return _value(tree.body)
    except (SyntaxError, ArithmeticError, ValueError) as error:
        raise ToolError(f"That cannot be worked out: {error.args[0]}.") from None


def _value(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=int(number) | float(number)):
            return float(number)
        case ast.UnaryOp(op=ast.USub()):
            return -_value(node.operand)
        case ast.UnaryOp(op=ast.UAdd()):
            return _value(node.operand)
        case ast.BinOp() if type(node.op) in _BINARY:
            operation = _BINARY[type(node.op)]
            return operation(_value(node.left), _value(node.right))
        case _:
            raise ValueError("it is not arithmetic")
