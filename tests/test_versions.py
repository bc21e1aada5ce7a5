"""The files that must repeat a version agree with .python-version and constraints.txt."""

import re
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[1]


def read(name):
    return (ROOT / name).read_text(encoding="utf-8")


PYTHON = read(".python-version").strip()
PROJECT = tomllib.loads(read("pyproject.toml"))["project"]


def test_the_package_requires_our_python():
    assert PROJECT["requires-python"] == f">={PYTHON}"


@pytest.mark.parametrize("page", ["README.md", "docs/install.md"])
def test_the_instructions_name_our_python(page):
    # That section is about an older release.
    text = re.sub(r"## Intel Macs.*?(?=\n## |\Z)", "", read(page), flags=re.DOTALL)
    assert set(re.findall(r"(?:--python|(?:use|needs) Python) (\d\.\d+)", text)) == {PYTHON}


def test_each_requirement_has_a_pin_that_satisfies_it():
    pins = {}
    for line in read("constraints.txt").splitlines():
        pin = re.fullmatch(r"([\w-]+)==([\w.]+)( ; [^/]+)?", line)
        assert pin, f"Only a name and a version belong here, and no host: {line}"
        pins[pin[1]] = pin[2]
    for group in (PROJECT["dependencies"], *PROJECT["optional-dependencies"].values()):
        for requirement in map(Requirement, group):
            assert pins[canonicalize_name(requirement.name)] in requirement.specifier
