"""Evaluating a typed formula. Only arithmetic and the functions below exist; nothing else can run."""

import ast
import re
import sys
import warnings
from collections.abc import Callable
from functools import lru_cache, reduce
from itertools import pairwise
from typing import Any

import numpy as np
from simpleeval import SimpleEval

from engine.messages import quoted, suggestion
from engine.task import Floats

MAX_FORMULA_LENGTH = 300

_OF_ONE: dict[str, Callable[[Any], Any]] = {
    **{name: getattr(np, name) for name in ("sin", "cos", "tan", "sinh", "cosh", "tanh", "exp", "sqrt")},
    **{name: getattr(np, name) for name in ("log", "log2", "log10", "abs", "sign", "floor", "ceil", "round")},
    **{prefix + name: getattr(np, "arc" + name) for name in ("sin", "cos", "tan") for prefix in ("a", "arc")},
    "ln": np.log,
    "step": lambda x: np.heaviside(x, 1.0),
}
_OF_MANY: dict[str, Callable[..., Any]] = {
    "min": lambda *values: reduce(np.minimum, values),
    "max": lambda *values: reduce(np.maximum, values),
}
_CONSTANTS = {"pi": np.pi, "e": np.e}
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: np.add,
    ast.Sub: np.subtract,
    ast.Mult: np.multiply,
    ast.Div: np.divide,
    ast.Pow: np.power,
    ast.Mod: np.mod,
    ast.USub: np.negative,
    ast.UAdd: np.positive,
    ast.Lt: np.less,
    ast.LtE: np.less_equal,
    ast.Gt: np.greater,
    ast.GtE: np.greater_equal,
}
_ALLOWED = (ast.BinOp, ast.UnaryOp, ast.Compare, ast.Call, ast.Name, ast.Load, ast.Constant, *_OPERATORS)
_SPELLINGS = str.maketrans({"^": "**", "²": "**2", "³": "**3", "π": "pi", "−": "-", "·": "*", "×": "*"})
_SPELLINGS |= dict(zip(map(ord, "₀₁₂₃₄₅₆₇₈₉"), "0123456789", strict=True))
_NUMBERED = re.compile(r"x[1-9][0-9]*")


@lru_cache(maxsize=64)
def parse(text: str, is_numbered: bool = False) -> ast.expr:
    """The formula's tree, in x or else in x1, x2, ... Raises ValueError with the reason."""
    if len(text) > MAX_FORMULA_LENGTH:
        raise ValueError(f"a formula may have at most {MAX_FORMULA_LENGTH} characters.")
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text.strip().lower().translate(_SPELLINGS), mode="eval").body
    except (SyntaxError, ValueError):
        raise ValueError(
            f"{quoted(text)} is not a formula. Close every bracket, and write products as 2*x."
        ) from None
    called = {node.func for node in ast.walk(tree) if isinstance(node, ast.Call)}
    for node in ast.walk(tree):
        _check(node, node in called, is_numbered)
    return tree


def inputs_of(text: str) -> set[int]:
    """The numbers of the inputs that a formula in x1, x2, ... uses. Raises ValueError as `parse` does."""
    names = (node.id for node in ast.walk(parse(text, True)) if isinstance(node, ast.Name))
    return {int(name[1:]) for name in names if _NUMBERED.fullmatch(name)}


def _is_value(name: str, is_numbered: bool) -> bool:
    return name in _CONSTANTS or (bool(_NUMBERED.fullmatch(name)) if is_numbered else name == "x")


def _check(node: ast.AST, is_called: bool, is_numbered: bool) -> None:
    is_not_number = isinstance(node, ast.Constant) and type(node.value) not in (int, float)
    if not isinstance(node, _ALLOWED) or is_not_number:
        inputs, one = ("x1, x2, …", "x1") if is_numbered else ("x", "x")
        raise ValueError(
            f"a formula may use only {inputs}, numbers, + - * / ^ % < > and functions such as sin({one})."
        )
    if isinstance(node, ast.Constant) and isinstance(node.value, int) and node.value > sys.float_info.max:
        raise ValueError("a number in it is too large.")
    if isinstance(node, ast.Name) and not is_called and not _is_value(node.id, is_numbered):
        known = "variables are x1, x2, …" if is_numbered else "variable is x"
        raise ValueError(f"{quoted(node.id)} is unknown. The {known}; the constants are pi and e.")
    if not isinstance(node, ast.Call):
        return
    name = ast.unparse(node.func)
    if not isinstance(node.func, ast.Name) or _is_value(name, is_numbered):
        raise ValueError(f"{quoted(name)} is not a function. Write products with *.")
    if name not in _OF_ONE | _OF_MANY:
        raise ValueError(f"there is no function {quoted(name)}. {suggestion(name, _OF_ONE | _OF_MANY)}")
    if name in _OF_ONE and len(node.args) != 1:
        raise ValueError(f"{name} takes one argument.")
    if name in _OF_MANY and len(node.args) < 2:
        raise ValueError(f"{name} takes two arguments or more.")


def evaluate(text: str, x: Floats) -> Floats:
    """The formula at each x: NaN or infinite where it is undefined."""
    return _evaluate(text, parse(text), {"x": x}, np.zeros_like(x))


def evaluate_many(text: str, x: Floats) -> Floats:
    """As `evaluate`, for a formula in x1, x2, ... Shaped (..., inputs) to (...)."""
    columns = {f"x{number}": x[..., number - 1] for number in inputs_of(text)}
    return _evaluate(text, parse(text, True), columns, np.zeros(x.shape[:-1]))


def _evaluate(text: str, tree: ast.expr, variables: dict[str, Floats], zeros: Floats) -> Floats:
    evaluator = SimpleEval(_OPERATORS, _OF_ONE | _OF_MANY, {**variables, **_CONSTANTS}, allowed_attrs={})

    def compare(node: ast.Compare) -> Any:
        sides = [evaluator.eval(text, side) for side in (node.left, *node.comparators)]
        tests = [_OPERATORS[type(op)](*pair) for op, pair in zip(node.ops, pairwise(sides), strict=True)]
        return reduce(np.multiply, tests, 1.0)

    # Floats overflow at once, where Python's integers would grind through 9**9**9.
    evaluator.nodes[ast.Constant] = lambda node: np.float64(node.value)
    evaluator.nodes[ast.Compare] = compare
    with np.errstate(all="ignore"):
        values = zeros + evaluator.eval(text, tree)
    # The evaluator refers to itself, so it would keep x until the garbage collector runs.
    evaluator.names.clear()
    return values
