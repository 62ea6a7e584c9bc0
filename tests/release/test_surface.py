"""What a program may rely on: the public names, and a quiet import."""

import inspect
import re
from pathlib import Path

import pytest

import engine.pathing

from .programs import run_program


def signature_of(function):
    parameters = [each.replace(annotation=each.empty) for each in inspect.signature(function).parameters.values()]
    return re.sub(r"self(, )?", "", str(inspect.Signature(parameters)))


def surface():
    for name in engine.pathing.__all__:
        value = getattr(engine.pathing, name)
        is_made_by_users = inspect.isfunction(value) or re.fullmatch(
            r".*Grid|Floors|Graph|NavMesh|Crowd|Agents|.*finder|.*Queue|.*Field|.*Flags", name
        )
        yield name + signature_of(value) if is_made_by_users else name
        if inspect.ismodule(value):
            yield from (f"{name}.{each}{signature_of(getattr(value, each))}" for each in value.__all__)
        for member in dir(value) if isinstance(value, type) else ():
            if not member.startswith("_") and member not in {*dir(tuple), *dir(int), *dir(ValueError)}:
                found = getattr(value, member)
                yield f"{name}.{member}{signature_of(found) if inspect.isroutine(found) and callable(found) else ''}"


def test_the_public_surface_changes_only_on_purpose():
    """A line of surface.txt may be added, or gain an optional argument. None may go."""
    assert list(surface()) == Path(__file__).with_name("surface.txt").read_text().splitlines()


@pytest.mark.subprocess
def test_importing_loads_no_extra_and_changes_no_setting():
    run_program("""
        import logging, os, signal, sys, threading, warnings
        import numba, numba.extending, numpy

        def settings():
            return (
                {name: value for name, value in vars(numba.config).items() if name.isupper()}, dict(os.environ),
                numpy.geterr(), numpy.get_printoptions(), list(warnings.filters), list(logging.root.handlers),
                signal.getsignal(signal.SIGINT), sys.getrecursionlimit(), list(sys.path), threading.active_count(),
            )

        before, loaded = settings(), set(sys.modules)
        import engine.pathing
        assert settings() == before
        extras = {"PIL", "yaml", "zstandard", "pyglet", "dask", "distributed", "scipy", "networkx", "tqdm", "shapely"}
        assert not extras & {name.split(".")[0] for name in set(sys.modules) - loaded}
    """)
