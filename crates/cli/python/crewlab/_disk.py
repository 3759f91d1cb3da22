"""The disk of a node that runs for real: one file, replaced whole at each store."""

from __future__ import annotations

import json
import os
from pathlib import Path
from urllib.parse import quote

from crewlab._errors import Refused
from crewlab._shapes import Tree

_FORMAT = "crewlab-disk"
_VERSION = 1


class Disk:
    """What `node` has stored in `directory`."""

    def __init__(self, directory: Path, node: str) -> None:
        self._path = directory / f"{quote(node, safe='')}.json"
        directory.mkdir(parents=True, exist_ok=True)
        _sync(directory.parent)
        #: What is in the file.
        self.value: Tree = self._read() if self._path.exists() else None

    def store(self, text: str) -> None:
        """Returns when `text` is on stable storage. A crash leaves either it or what was there."""
        draft = self._path.with_suffix(".draft")
        with open(draft, "w", encoding="utf-8", errors="backslashreplace", opener=_private) as file:
            file.write(f'{{"format":"{_FORMAT}","version":{_VERSION},"value":{text}}}\n')
            file.flush()
            os.fsync(file.fileno())
        draft.replace(self._path)
        _sync(self._path.parent)
        self.value = json.loads(text)

    def _read(self) -> Tree:
        try:
            stored = json.loads(self._path.read_bytes())
        except ValueError:
            stored = None
        match stored:
            case {"format": name, "version": version, "value": value} if name == _FORMAT:
                if version == _VERSION:
                    return value
                raise Refused(f"{self._path} has version {version}; upgrade crewlab to read it")
        raise Refused(
            f"{self._path} is not a node's disk; restore it, or move it away to start anew"
        )


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)


def _sync(directory: Path) -> None:
    # Windows cannot open a directory, and journals its renames itself.
    if os.name == "posix":
        descriptor = os.open(directory, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
