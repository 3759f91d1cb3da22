"""The values of the standard library that are written as one string."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from typing import Any, NamedTuple


class Scalar(NamedTuple):
    """How one class is written and read. Its module is imported only if a value needs it."""

    module: str
    write: Callable[[Any], str] = str
    parse: Callable[[Any, str], Any] = lambda cls, text: cls(text)

    def read(self, name: str, text: str) -> Any:
        """The value of the class `name` that was written as `text`."""
        return self.parse(getattr(import_module(self.module), name), text)


def _from_iso(cls: Any, text: str) -> Any:
    return cls.fromisoformat(text)


SCALARS = {
    "int": Scalar("builtins", hex, lambda cls, text: cls(text, 16)),
    "float": Scalar("builtins"),
    "complex": Scalar("builtins"),
    "bytes": Scalar("builtins", bytes.hex, lambda cls, text: cls.fromhex(text)),
    "range": Scalar(
        "builtins",
        lambda value: f"{value.start}:{value.stop}:{value.step}",
        lambda cls, text: cls(*map(int, text.split(":"))),
    ),
    "Decimal": Scalar("decimal"),
    "Fraction": Scalar("fractions"),
    "UUID": Scalar("uuid"),
    "date": Scalar("datetime", parse=_from_iso),
    "datetime": Scalar("datetime", parse=_from_iso),
    "timedelta": Scalar(
        "datetime",
        lambda value: f"{value.days}d{value.seconds}.{value.microseconds:06}",
        lambda cls, text: cls(*map(int, text.replace("d", ".").split("."))),
    ),
}
