import ast
from pathlib import Path

import pytest

import skmeta

LAYERS = [
    "_utils",
    "neighbors",
    "formats",
    "embedding",
    "sources",
    "meta",
    "text",
    "mlp",
    "datasets",
    "evaluation",
    "cli",
]
PACKAGE = Path(skmeta.__file__).parent


def imported_modules(folder):
    for path in (PACKAGE / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ImportFrom):
                assert not node.level, f"{path} has a relative import"
                yield from (f"{node.module}.{alias.name}" for alias in node.names)
            elif isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)


def test_every_folder_has_its_place():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(LAYERS)


@pytest.mark.parametrize("folder", LAYERS)
def test_imports_run_one_way(folder):
    used = {name.split(".")[1] for name in imported_modules(folder) if name.startswith("skmeta.")}
    assert used <= {*LAYERS[: LAYERS.index(folder) + 1], "__version__"}


@pytest.mark.parametrize("folder", LAYERS)
def test_no_private_part_of_scikit_learn_is_imported(folder):
    assert not [
        name for name in imported_modules(folder) if name.startswith("sklearn") and "._" in name
    ]
