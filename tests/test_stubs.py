"""Holds each .pyi file to its module. mypy's stubtest can't read pybind11's signatures."""

import ast
import re
from pathlib import Path

import pytest

import anchorkit


def read_stub(name):
    return ast.parse((Path(anchorkit.__file__).parent / f"{name}.pyi").read_text("utf-8"))


def public(names):
    return {name for name in names if not name.startswith("_")}


def assert_describes(stub, thing):
    variables = {node.target.id for node in stub.body if isinstance(node, ast.AnnAssign)}
    defined = {node.name: node for node in stub.body if hasattr(node, "name")}
    assert public([*variables, *defined]) == public(vars(thing))
    for name, node in defined.items():
        if isinstance(node, ast.ClassDef):
            assert_describes(node, getattr(thing, name))
        elif not node.decorator_list:
            signature = getattr(thing, name).__doc__.splitlines()[0]
            count = len(node.args.posonlyargs + node.args.args)
            assert count == len(re.findall(r"\w+: ", signature)), signature
            assert (ast.unparse(node.returns) == "None") == signature.endswith("-> None"), signature


@pytest.mark.parametrize("name", ["_cpu", "_statistical", "_cuda"])
def test_a_native_modules_stub_has_its_names_and_as_many_arguments(name):
    assert_describes(read_stub(name), pytest.importorskip(f"anchorkit.{name}"))


def test_the_packages_stub_has_each_public_name():
    imports = [node for node in read_stub("__init__").body if isinstance(node, ast.ImportFrom)]
    assert {ast.unparse(node) for node in imports} == {
        f"from anchorkit.{home} import {name} as {name}" for name, home in anchorkit._HOMES.items()
    }
