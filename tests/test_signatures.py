"""Annotations are evaluated when someone asks for them, so each name in them must exist at run time."""

import inspect
import pydoc
import typing

import pytest

import feedstill

MODULES = [feedstill, feedstill.experiments, feedstill.filtering, feedstill.live, feedstill.web]


def evaluate_aliases(hint):
    if isinstance(hint, typing.TypeAliasType):
        evaluate_aliases(hint.__value__)
    for argument in typing.get_args(hint):
        evaluate_aliases(argument)


@pytest.mark.parametrize("module", MODULES, ids=lambda module: module.__name__)
def test_every_public_name_has_a_signature_and_help(module):
    broken = []
    for name in module.__all__:
        value = getattr(module, name)
        functions = [value] if inspect.isfunction(value) else []
        if inspect.isclass(value) and not issubclass(value, Exception):
            members = inspect.getmembers(value, callable)
            functions = [value, *(each for key, each in members if key[0] != "_")]
        for function in functions:
            try:
                signature = inspect.signature(function)
                for parameter in signature.parameters.values():
                    evaluate_aliases(parameter.annotation)
            except ValueError:
                assert issubclass(value, dict | tuple)  # Python has none for its own methods.
            except NameError as error:
                broken.append(f"{function.__qualname__}: {error}")
        assert not functions or name in pydoc.render_doc(value)
    assert broken == []
