"""A toy game: pawns carry crates between places, and who hauls what is left to crewlab.

With --save, kill it or its coordinator at any moment. It goes on from its last save, and ends
exactly as it would have.
"""

import argparse
import json
import statistics
import time
from contextlib import closing
from pathlib import Path

from haul_client import Haul, Json

CAPACITY = 100
SAVE_EVERY = 200


def new_game(pawns: int, places: int) -> Json:
    pawn = {"is_idle": True, "job": None, "load": 0}
    return {
        "tick": 0,
        "crates": {f"place-{at}": 50 for at in range(places)},
        # A pawn does nothing before the tick at which it `arrives`.
        "pawns": {f"pawn-{at}": pawn | {"arrives": at} for at in range(pawns)},
        "queued": [],  # Commands for the next frame, each with what it is about.
        "changed": [],  # Places that the coordinator has yet to hear of.
        "delivered": 0,
    }


def facts(game: Json, places: list[str]) -> Json:
    supply = {place: game["crates"][place] for place in places}
    room = {place: max(0, CAPACITY - crates) for place, crates in supply.items()}
    return {"supply": supply, "room": room}


def move(game: Json, pawn: Json, place: str, crates: int) -> None:
    game["crates"][place] += crates
    pawn["load"] -= crates
    game["changed"].append(place)


def plan(game: Json) -> list[tuple[Json, Json]]:
    """This frame's commands: those that wait, an offer to each idle pawn, and each arrival."""
    commands, tick, places = list(game["queued"]), game["tick"], len(game["crates"])
    for number, (name, pawn) in enumerate(game["pawns"].items()):
        job = pawn["job"]
        if pawn["arrives"] > tick:
            continue
        if pawn["is_idle"]:
            ends = [f"place-{(tick * step + number * 17) % places}" for step in (31, 47)]
            cell, stack = sorted(ends, key=game["crates"].get)
            terms = {"quantity": 5 + tick % 8, "trips": 2, "time_limit": 600}
            offer = {"op": "offer", "pawn": name, "terms": terms | {"stack": stack, "cell": cell}}
            commands.append((offer, {"pawn": name}))
        elif job:
            op = "deliver" if pawn["load"] else "pick_up"
            commands.append(({"op": op, "trip": job["trip"]}, job))
    return commands


def permitted(game: Json, op: str, about: Json) -> None:
    """Does what the coordinator has said yes to. Goods move nowhere else but in a `stop`."""
    pawn = game["pawns"][about["pawn"]]
    if op in ("begin", "pick_up"):
        pawn["arrives"] = game["tick"] + 8 + sum(about["trip"].encode()) % 9
    if op == "offer":
        pawn["is_idle"] = False
    elif op == "begin":
        pawn["job"] = about
    elif op == "pick_up":
        move(game, pawn, about["stack"], -about["quantity"])
    elif op == "deliver":
        move(game, pawn, about["cell"], about["quantity"])
        pawn["job"] = None
        game["delivered"] += about["quantity"]


def react(game: Json, event: Json) -> None:
    kind, command = event["event"], None
    if kind == "ask":
        command = {"op": "reply", "call": event["call"], "answer": "accept"}
        if event["terms"]["quantity"] > 10:
            command |= {"answer": "counter", "terms": event["terms"] | {"quantity": 10}}
    elif kind == "countered":
        command = {"op": "offer_back", "agreement": event["agreement"]}
    elif kind == "dispatch":
        command = {"op": "begin", "trip": event["trip"]}
    elif kind == "stop" and (pawn := game["pawns"][event["pawn"]])["job"]:
        move(game, pawn, pawn["job"]["stack"], pawn["load"])
        pawn["job"] = None
    elif kind == "ended":
        game["pawns"][event["pawn"]]["is_idle"] = True
    if command:
        game["queued"].append((command, event))


def advance(game: Json, haul: Haul) -> float:
    """Plays one frame, and gives the seconds for which it waited for the coordinator."""
    game["tick"] += 1
    commands = plan(game)
    frame = {"tick": game["tick"], "do": [command for command, _ in commands]}
    frame |= facts(game, game["changed"])
    game["queued"], game["changed"] = [], []
    started = time.perf_counter()
    answer = haul.frame(frame)
    waited = time.perf_counter() - started
    for (command, about), result in zip(commands, answer["results"], strict=True):
        if result["ok"]:
            permitted(game, command["op"], about)
        elif command["op"] == "offer_back":
            game["queued"].append(({"op": "decline", "agreement": about["agreement"]}, about))
    for event in answer["events"]:
        react(game, event)
    return waited


def save(game: Json, haul: Haul, path: Path) -> None:
    """Stores the game and the snapshot in one file, which is replaced whole or not at all."""
    command = {"op": "snapshot", "save": str(game["tick"])}
    snapshot = haul.frame({"tick": game["tick"], "do": [command]})["results"][0]["snapshot"]
    new = Path(f"{path}.new")
    new.write_text(json.dumps([game, snapshot]))
    new.replace(path)


def play(options: argparse.Namespace, waits: list[float]) -> Json:
    """Plays from the last save, or else from the start, to the last frame."""
    game = new_game(options.pawns, options.places)
    opening: Json = {"start": {}}
    if options.save and options.save.exists():
        game, snapshot = json.loads(options.save.read_text())
        opening = {"restore": {"save": str(game["tick"]), "snapshot": snapshot}}
    opening |= {"tick": game["tick"]} | facts(game, list(game["crates"]))
    opening["needs"] = {name: {"food": 80, "rest": 80} for name in game["pawns"]}
    with closing(Haul(options.crewlab)) as haul:
        for event in haul.frame(opening)["events"]:
            react(game, event)
        while game["tick"] < options.frames:
            waits.append(advance(game, haul))
            if options.save and game["tick"] % SAVE_EVERY == 0:
                save(game, haul, options.save)
    return game


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for flag, default in ("--pawns", 50), ("--places", 500), ("--frames", 2000):
        parser.add_argument(flag, type=int, default=default)
    parser.add_argument("--save", type=Path, help="keep the game in this file, and go on from it")
    parser.add_argument("--crewlab", default="crewlab", help="the command")
    options, waits = parser.parse_args(), list[float]()
    try:
        game = play(options, waits)
    except BrokenPipeError:
        print("the coordinator died; going back to the last save")
        game = play(options, waits)
    crates = sum(game["crates"].values()) + sum(pawn["load"] for pawn in game["pawns"].values())
    print(f"{game['delivered']} crates delivered, and {crates} in the yard")
    if len(waits) >= 200:
        every, first, last = (
            f"{1e6 * statistics.median(some):.0f} µs"
            for some in (waits, waits[50:150], waits[-100:])
        )
        print(f"median frame: {every}; around frame 100: {first}; in the last 100: {last}")


if __name__ == "__main__":
    main()
