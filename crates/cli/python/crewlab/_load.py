"""Finds the system in a Python file."""

from __future__ import annotations

import os
import sys
from types import ModuleType

from crewlab._errors import Refused, describe
from crewlab._system import System


def load(target: str) -> System:
    """The one system in `FILE.py`, or the one that `FILE.py:NAME` names."""
    path, _, name = target.rpartition(":")
    if not path or not name.isidentifier():
        path, name = target, ""
    systems = {key: value for key, value in vars(_run(path)).items() if isinstance(value, System)}
    if not systems:
        raise Refused(f"{path} has no system; end it with `system = crewlab.System(...)`")
    if name in systems:
        return systems[name]
    if not name and len(set(map(id, systems.values()))) == 1:
        return next(iter(systems.values()))
    problem = f"no system `{name}`" if name else "several systems"
    raise Refused(f"{path} has {problem}; name one of {', '.join(systems)}, as in {path}:NAME")


def _run(path: str) -> ModuleType:
    """Runs the file as a module that can import its neighbours, and from the working directory."""
    try:
        with open(path, "rb") as file:
            source = file.read()
    except OSError as error:
        raise Refused(f"{path} cannot be read: {error.strerror}") from None
    directory, file_name = os.path.split(os.path.abspath(path))
    name = os.path.splitext(file_name)[0]
    if name in sys.modules or name in sys.stdlib_module_names:
        name = f"_{name}_protocol"
    module = sys.modules[name] = ModuleType(name)
    module.__file__ = os.path.join(directory, file_name)
    # Cached bytecode is trusted by size and whole seconds, so it can outlive a quick edit.
    sys.dont_write_bytecode = True
    sys.path[:0] = [directory, os.getcwd()]
    try:
        exec(compile(source, module.__file__, "exec", dont_inherit=True), vars(module))  # noqa: S102
    except Exception as error:  # noqa: BLE001
        raise Refused(
            f"{path} cannot be loaded: {describe(error).removeprefix('Refused: ')}"
        ) from None
    return module
