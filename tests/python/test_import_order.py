"""A namespace is imported before its modules, or threads that first use it can deadlock.

Importing a module locks it and then waits for its package, while the package's own imports take
those locks in the other order.
"""

import ast
from pathlib import Path

import tfcore as tf
from tests.processes import run_python

PACKAGE = Path(tf.__file__).parent


def imports(node):
    """The modules that `from` statements name at run time, in order."""
    if isinstance(node, ast.ImportFrom):
        yield node.module
    elif isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING":
        for child in node.orelse:
            yield from imports(child)
    else:
        for child in ast.iter_child_nodes(node):
            yield from imports(child)


def test_no_file_reaches_into_a_namespace_before_importing_it():
    early = []
    for file in sorted(set(PACKAGE.rglob("*.py")) - {PACKAGE / "_api.py"}):
        loaded = {file.relative_to(PACKAGE).parts[0]}
        for module in imports(ast.parse(file.read_text(encoding="utf-8"))):
            top, namespace, inner = [*module.split("."), "", ""][:3]
            if top != "tfcore" or namespace not in tf._NAMESPACES:
                continue
            if not inner:
                loaded.add(namespace)
            elif namespace not in loaded:
                early.append(f"{file.relative_to(PACKAGE)}: {module}")
    assert not early


def test_a_top_level_name_asks_for_its_namespace_first():
    output = run_python("""
        import importlib, tfcore as tf
        asked, original = [], importlib.import_module
        importlib.import_module = lambda name: asked.append(name) or original(name)
        tf.add
        print(asked[0])
    """)
    assert output == "tfcore.math\n"
