"""Kernels are compiled once, and again only when something that they are made of changes."""

import importlib
import os
import sys

import pytest

CALLER = """
from temos.shared.arrays.compiled import kernel
from kernel_parts import STEP, inner

@kernel
def outer(number):
    return inner(number) + STEP
"""
PARTS = """
from temos.shared.arrays.compiled import kernel
STEP = {step}

@kernel
def inner(number):
    return number * {factor}
"""


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Imports the kernels anew, and gives outer(5) and whether that had to be compiled."""
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    (tmp_path / "kernel_caller.py").write_text(CALLER)

    def run(step=1, factor=2, preface=""):
        (tmp_path / "kernel_parts.py").write_text(preface + PARTS.format(step=step, factor=factor))
        importlib.invalidate_caches()
        outer = importlib.import_module("kernel_caller").outer
        result = outer(5)
        del sys.modules["kernel_caller"], sys.modules["kernel_parts"]
        return result, bool(outer.stats.cache_misses)

    return run


def test_a_change_in_another_file_is_compiled_in(run):
    assert run() == (11, True)
    assert run(preface="UNUSED = 1") == (11, False)
    assert run(factor=3) == (16, True)
    # Here the inner kernel comes from its file, and the outer one is compiled around it.
    assert run(step=2) == (12, True)
    assert run() == (11, False)


def test_a_read_only_installation_uses_the_data_folder(run, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: False)
    monkeypatch.setenv("TEMOS_HOME", str(tmp_path / "home"))
    assert [run(), run()] == [(11, True), (11, False)]
    assert not (tmp_path / "__pycache__").exists()
    assert (tmp_path / "home").stat().st_mode & 0o077 == 0

    for path in (tmp_path / "home" / "compiled").iterdir():
        path.write_bytes(path.read_bytes()[:100])
    assert [run(), run()] == [(11, True), (11, False)]
