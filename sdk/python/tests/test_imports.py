import ast
import graphlib
from pathlib import Path

import gpx


def test_the_package_has_no_import_circle():
    """Imports inside functions, and those for type checkers, count too."""
    top = Path(gpx.__file__).parent
    files = {
        ".".join(path.relative_to(top.parent).with_suffix("").parts).removesuffix(".__init__"): path
        for path in top.rglob("*.py")
    }

    def imported(node):
        if isinstance(node, ast.Import):
            return [alias.name for alias in node.names]
        if isinstance(node, ast.ImportFrom):
            assert node.level == 0, "write the import in full"
            names = [f"{node.module}.{alias.name}" for alias in node.names]
            return [name if name in files else node.module for name in names]
        return []

    graph = {
        module: {name for node in ast.walk(ast.parse(path.read_bytes())) for name in imported(node)}
        for module, path in files.items()
    }
    assert "gpx._model" in graph["gpx"]
    graphlib.TopologicalSorter(graph).prepare()
