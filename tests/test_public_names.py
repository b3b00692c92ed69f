"""help() is enough to use any public name."""

import doctest
import inspect
import re
import subprocess
import sys
from importlib.metadata import version

import pytest

import stablenets
from stablenets import layers, stable

PACKAGES = (stablenets, layers, stable)
PUBLIC = {
    name: getattr(package, name)
    for package in PACKAGES
    for name in package.__all__
    if not inspect.ismodule(getattr(package, name))
}


def own_methods(owner):
    """Not those that it inherits, from a library or from the core."""
    for name, method in vars(owner).items():
        if inspect.isfunction(method) and name[0] != "_" and "stablenets" in method.__module__:
            yield method


def gaps(thing):
    """What its docstring leaves out."""
    text, signature = inspect.getdoc(thing) or "", inspect.signature(thing)
    names = [name for name in signature.parameters if name != "self"]
    missing = [name for name in names if not re.search(rf"\b{name}\b", text)]
    gives_result = inspect.isfunction(thing) and signature.return_annotation not in (None, "None")
    if gives_result and not re.search(r"^Returns", text, re.MULTILINE):
        missing.append("Returns")
    return [f"{thing.__qualname__}: {what}" for what in (missing if text else ["a docstring"])]


@pytest.mark.parametrize("name", PUBLIC)
def test_the_docstring_has_the_parameters_and_the_result(name):
    thing = PUBLIC[name]
    # Users build layers, but only a network calls their methods.
    methods = own_methods(thing) if inspect.isclass(thing) and name not in layers.__all__ else ()
    assert not [gap for part in (thing, *methods) for gap in gaps(part)]


@pytest.mark.parametrize("name", PUBLIC)
def test_it_has_examples_and_they_run(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    runner = doctest.DocTestRunner(optionflags=doctest.ELLIPSIS)
    for examples in doctest.DocTestFinder().find(PUBLIC[name]):
        runner.run(examples)
    assert not runner.failures
    assert runner.tries or inspect.isabstract(PUBLIC[name])


@pytest.mark.parametrize("package", [stablenets, stable])
def test_dir_lists_the_public_names_alone(package):
    assert [name for name in dir(package) if name[0] != "_"] == sorted(package.__all__)
    assert not hasattr(package, "nothing") and not hasattr(package, "no.thing")


def test_the_version_is_the_installed_one():
    assert stablenets.__version__ == version("stablenets")


def test_a_name_is_imported_only_when_it_is_used():
    code = """
import sys
from stablenets import stable
assert "numpy" not in sys.modules
stable.rvs
assert not {"stablenets.stable.fitting", "scipy.stats"} & set(sys.modules)
stable.summary.summarise, stable.fitting.fit_summary
"""
    subprocess.run([sys.executable, "-c", code], check=True)
