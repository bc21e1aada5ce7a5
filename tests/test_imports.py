"""`lint-imports` holds the folders' order. This adds circles through a package's own module."""

from graphlib import TopologicalSorter

import pytest


def test_no_module_imports_itself_by_any_route():
    graph = pytest.importorskip("grimp").build_graph("tercet", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    assert len(list(TopologicalSorter(imports).static_order())) > 200
