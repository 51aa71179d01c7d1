"""What the package exports."""

import ast
import inspect
from itertools import pairwise

import pytest

import hopmill


def undocumented(body):
    """Yields the public functions, fields and attributes among some statements that have no docstring."""
    for statement, following in pairwise([*body, None]):
        if isinstance(statement, ast.FunctionDef) and statement.name == "__init__":
            yield from undocumented(statement.body)
        elif isinstance(statement, ast.FunctionDef | ast.ClassDef):
            if not statement.name.startswith("_") and not ast.get_docstring(statement):
                yield statement.name
            if isinstance(statement, ast.ClassDef):
                yield from undocumented(statement.body)
        elif isinstance(statement, ast.AnnAssign | ast.Assign):
            target = statement.target if isinstance(statement, ast.AnnAssign) else statement.targets[0]
            name = target.attr if isinstance(target, ast.Attribute) else "_"
            name = target.id if isinstance(target, ast.Name) and isinstance(statement, ast.AnnAssign) else name
            described = isinstance(following, ast.Expr) and isinstance(following.value, ast.Constant)
            if not name.startswith("_") and not described:
                yield name


@pytest.mark.parametrize("name", hopmill.__all__)
def test_every_public_name_is_documented(name):
    assert list(undocumented(ast.parse(inspect.getsource(getattr(hopmill, name))).body)) == []


def test_all_lists_the_public_names():
    assert sorted(hopmill.__all__) == sorted(name for name in vars(hopmill) if not name.startswith("_"))
