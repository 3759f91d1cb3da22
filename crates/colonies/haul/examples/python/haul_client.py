"""All that a game needs to talk to `crewlab haul serve`: write a line, read a line."""

import json
import subprocess
from typing import Any

Json = dict[str, Any]


class Haul:
    """A running coordinator."""

    def __init__(self, command: str = "crewlab") -> None:
        self.process = subprocess.Popen([command, "haul", "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def frame(self, frame: Json) -> Json:
        """Sends one frame and returns its answer. Raises BrokenPipeError if the coordinator has died."""
        assert self.process.stdin and self.process.stdout
        self.process.stdin.write(json.dumps(frame).encode() + b"\n")
        self.process.stdin.flush()
        line = self.process.stdout.readline()
        if not line.endswith(b"\n"):
            raise BrokenPipeError("the coordinator has ended")
        answer: Json = json.loads(line)
        if "error" in answer:
            raise ValueError(answer["error"])
        return answer
