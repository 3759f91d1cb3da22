"""All that a game needs to talk to `crewlab haul serve`: write a line, read a line."""

import json
import subprocess
from typing import Any

Json = dict[str, Any]


class Haul:
    """A running coordinator. It ends when its input does, so it never outlives the game."""

    def __init__(self, command: str = "crewlab") -> None:
        pipe = subprocess.PIPE
        self.process = subprocess.Popen([command, "haul", "serve"], stdin=pipe, stdout=pipe)

    def frame(self, frame: Json) -> Json:
        """Sends one frame and gives its answer. Raises BrokenPipeError if the coordinator died."""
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

    def close(self) -> None:
        """Ends the coordinator."""
        self.process.communicate()
