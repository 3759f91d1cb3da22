"""The fields of a node or a monitor, as its state on the wire."""

from __future__ import annotations

import gc
import json
import re
import sys
from collections import deque
from json.encoder import encode_basestring as quote
from types import BuiltinFunctionType, FunctionType, ModuleType
from typing import Any

from crewlab._classes import fields_of, is_plain, with_fields
from crewlab._errors import Refused
from crewlab._parts import Part
from crewlab._reader import Reader
from crewlab._shapes import Tree
from crewlab._writer import Writer

_ATOMS = frozenset((type(None), bool, int, str))
_ABSENT = object()


class Memory:
    """Makes a fresh copy of a part for each step, and writes down what the step leaves in it.

    A **setting** is a field that came from an argument of the constructor, or from the class. It is
    left out of the state for as long as it is unchanged, so that stories show only what matters.
    """

    def __init__(self, part: Part, writer: Writer, reader: Reader) -> None:
        self._class, self._writer, self._reader = type(part), writer, reader
        if not is_plain(self._class):
            raise Refused(f"`{self._class.__name__}` derives from a class whose state is hidden")
        #: The settings that cannot change in place, which every copy shares.
        self._shared: dict[str, Any] = {}
        #: The other settings.
        self._copied: dict[str, Tree] = {}
        self._setting_texts: dict[str, str] = {}
        self._first: dict[str, Tree] = {}
        self._labels: dict[str, tuple[str, str]] = {}
        own, owners = fields_of(part), dict[int, str]()
        for name, value in sorted((_class_containers(part) | own).items()):
            if _is_code(value, part):
                self._shared[name] = value
                continue
            before = len(owners)
            try:
                text = writer.write(value, self._label(name)[1], owners)
            except Refused:
                if name in own:
                    raise
                continue  # A table of the class, such as one of its methods.
            tree = json.loads(text)
            if name in own and not any(value is given for given in part._crewlab_arguments):
                self._first[name] = tree
                continue
            self._setting_texts[name] = text
            if len(owners) == before:
                self._shared[name] = reader.read(tree)
            else:
                self._copied[name] = tree
        self._settings = frozenset((*self._shared, *self._copied))

    def restore(self, state: Tree) -> Any:
        """The part as it is in `state`, or as it was made if that is `None`."""
        fields = self._reader.fields(self._copied | (self._first if state is None else state))
        return with_fields(self._class, self._shared | fields)

    def state_of(self, part: Part) -> str:
        """The text of its state."""
        fields, shared, writer = fields_of(part), self._shared, self._writer
        texts, owners = [], dict[int, str]()
        for name, value in fields.items():
            if value is shared.get(name, _ABSENT):
                continue
            key, place = self._labels.get(name) or self._label(name)
            kind = type(value)
            text = writer[kind](value) if kind in _ATOMS else writer.write(value, place, owners)
            if text != self._setting_texts.get(name):
                texts.append(key + text)
        if not fields.keys() >= self._settings:
            _, place = self._label(min(self._settings - fields.keys()))
            raise Refused(f"{place} was deleted; set it to None instead")
        texts.sort()
        return f"{{{','.join(texts)}}}" if texts or self._first else "null"

    def _label(self, name: str) -> tuple[str, str]:
        """What a field starts with in a state, and what a refusal calls it."""
        label = self._labels[name] = (f"{quote(name)}:", f"`{self._class.__name__}.{name}`")
        return label


def _class_containers(part: Part) -> dict[str, Any]:
    """Python would share these among all copies of the part, and so among all runs."""
    if not hasattr(part, "__dict__"):
        return {}
    members = {name: value for cls in type(part).__mro__[::-1] for name, value in vars(cls).items()}
    return {
        name: value
        for name, value in members.items()
        if isinstance(value, (list, set, frozenset, dict, deque, bytearray))
        and not name.startswith("__")
    }


def _is_code(value: object, part: Part) -> bool:
    """Whether `value` is something that handlers call, and that holds none of their memory."""
    if isinstance(value, FunctionType):
        return not any(held is part for held in gc.get_referents(*value.__closure__ or ()))
    if isinstance(value, BuiltinFunctionType):
        return isinstance(value.__self__, ModuleType)
    logger = getattr(sys.modules.get("logging"), "Logger", ModuleType)
    return isinstance(value, (type, ModuleType, re.Pattern, logger))
