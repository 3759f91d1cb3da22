"""Plays the toy game, and kills the game or its coordinator once, in the middle of one frame."""

import os
import signal
import sys

import yard

victim, moment, tick = sys.argv.pop(1), sys.argv.pop(1), int(sys.argv.pop(1))
send = yard.Haul.frame


def frame(haul, frame):
    global tick
    is_snapshot = [command["op"] for command in frame.get("do", ())] == ["snapshot"]
    if frame["tick"] != tick or is_snapshot != (moment == "saving"):
        return send(haul, frame)
    tick = None
    # The coordinator has done the frame, and the game has not heard of it.
    send(haul, frame)
    os.kill(os.getpid() if victim == "game" else haul.process.pid, signal.SIGKILL)
    haul.process.wait()
    return send(haul, frame)


yard.Haul.frame = frame
yard.main()
