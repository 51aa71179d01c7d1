"""The package's public names and arguments are those of api.txt, from which a release never takes a line."""

import ast
import inspect
import textwrap
from pathlib import Path

import hopmill


def arguments(name, function):
    for position, argument in enumerate(inspect.signature(function).parameters.values()):
        if argument.name != "self":
            place = "" if argument.kind == argument.KEYWORD_ONLY else f"{position}: "
            default = "" if argument.default is argument.empty else f"={argument.default!r}"
            yield f"{name}({place}{argument.name}{default})"


def members(cls):
    """Returns the class's own public members, with those that its methods assign."""
    nodes = ast.walk(ast.parse(textwrap.dedent(inspect.getsource(cls))))
    stored = [node for node in nodes if isinstance(node, ast.Attribute) and isinstance(node.ctx, ast.Store)]
    assigned = [node.attr for node in stored if ast.unparse(node.value) == "self"]
    return {name for name in [*vars(cls), *inspect.get_annotations(cls), *assigned] if not name.startswith("_")}


def api():
    for name in hopmill.__all__:
        value = getattr(hopmill, name)
        yield name
        if inspect.isfunction(value) or name in ("CSC", "Norm", "PaddleLayer"):  # their fields keep their order
            yield from arguments(name, value)
        for member in members(value) if inspect.isclass(value) else ():
            yield f"{name}.{member}"
            if inspect.isfunction(method := vars(value).get(member)):
                yield from arguments(f"{name}.{member}", method)


def test_the_api_is_kept():
    promised, offered = set(Path(__file__).with_name("api.txt").read_text().splitlines()), set(api())
    assert not promised - offered, "users' programs rely on these"
    assert not offered - promised, "add these to api.txt, or start their names with _"
