"""Rules of the architecture that `lint-imports` cannot hold."""

import ast
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

import tercet
from tercet.study import Kind
from tercet.workflow.kinds.table import KINDS, TASKS

WORDS = [*TASKS, "best-worst", *Kind.__members__]


def test_no_module_imports_itself_by_any_route():
    graph = pytest.importorskip("grimp").build_graph("tercet", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) > 200


def names_a_kind(node):
    """By its code, by importing what only one kind has, or by comparing with its name."""
    match node:
        case ast.Attribute(value=ast.Name(id="Kind"), attr=name):
            return name in Kind.__members__
        case ast.ImportFrom(module=str(module)):
            return module in {type(kind).__module__ for kind in KINDS.values()}
        case ast.Compare():
            return any(getattr(part, "value", None) in WORDS for part in ast.walk(node))
    return False


def test_at_most_ten_files_outside_the_kinds_own_name_a_kind():
    root = Path(tercet.__file__).parent
    naming = [
        file.relative_to(root).as_posix()
        for file in root.rglob("*.py")
        if file.parent.name != "kinds"
        and any(map(names_a_kind, ast.walk(ast.parse(file.read_text("utf-8")))))
    ]
    assert "gui/questions/panel.py" in naming
    assert len(naming) <= 10, naming
