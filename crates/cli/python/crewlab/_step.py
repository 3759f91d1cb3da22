"""What one run of a handler has done."""

from __future__ import annotations

import json
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

from crewlab._errors import Refused
from crewlab._reader import Reader
from crewlab._shapes import Tree
from crewlab._writer import Writer


class Stop(BaseException):
    """Ends a handler early. It passes through the user's `except Exception`."""


class Cut(NamedTuple):
    """How far a handler has come: what it last stored, and how much it has sent and announced."""

    stored: str | None
    sent: int
    announced: int


class Step:
    """Values are held as their texts, so that a later change to one changes nothing here."""

    # Most steps leave most of these alone, so they start as attributes of the class.
    state = "null"
    stored: str | None = None
    is_after_effect = False
    is_atomic = False
    effects = 0
    bound: str | None = None
    error: BaseException | None = None
    refusal: Refused | None = None
    cuts: tuple[Cut, ...] = ()
    #: The seconds of each timer that is set, by its name. Never changed in place.
    timers: dict[str, float] = {}  # noqa: RUF012
    cancelled: tuple[str, ...] = ()
    failure: str | None = None
    #: Empty while what is owed stays as it was.
    owes: tuple[str | None, ...] = ()
    seen: tuple[str, ...] = ()

    def __init__(
        self, name: str, disk: Tree, writer: Writer, reader: Reader, pick: Callable[[int], int]
    ) -> None:
        self.name = name
        self.disk = disk
        self.writer = writer
        self.reader = reader
        #: Takes one of so many options.
        self.pick = pick
        #: The receiver and the body of each message.
        self.sent: list[tuple[str, str]] = []
        self.facts: list[str] = []

    def so_far(self) -> Cut:
        """All that it has done."""
        return Cut(self.stored, len(self.sent), len(self.facts))

    def effect(self, value: object, place: str) -> str:
        """Marks a point at which a crash could fall, and gives the text of `value`."""
        self.effects += 1
        if self.is_after_effect:
            self.cuts += (self.so_far(),)
        self.is_after_effect = not self.is_atomic
        return self.write(value, place)

    def write(self, value: object, place: str, owners: dict[int, str] | None = None) -> str:
        """As `Writer.write`, but the handler cannot catch a refusal."""
        try:
            return self.writer.write(value, place, owners)
        except Refused as refusal:
            self.refuse(refusal)

    def read(self, tree: Tree) -> Any:
        """The value that `tree` stands for."""
        try:
            return self.reader.read(tree)
        except Refused as refusal:
            self.refuse(refusal)

    def load(self) -> Any:
        """What is on the disk now."""
        return self.read(self.disk if self.stored is None else json.loads(self.stored))

    def refuse(self, refusal: Refused) -> NoReturn:
        """Ends the handler, and the check with it."""
        self.refusal = refusal
        raise Stop
