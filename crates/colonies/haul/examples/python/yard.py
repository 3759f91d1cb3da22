"""A toy game: pawns carry crates between places on a line, and hauling is left to crewlab.

Kill it, or its coordinator, at any moment. It goes on from its last save, and no crate is lost or doubled.
"""

import argparse
import json
import os
import statistics
import time
from pathlib import Path

from haul_client import Haul, Json

CAPACITY = 100
SAVE_EVERY = 200


def new_game(pawns: int, places: int) -> Json:
    return {
        "tick": 0,
        "crates": {f"place-{at}": 50 for at in range(places)},
        "pawns": {f"pawn-{at}": {"is_idle": True, "job": None, "load": 0, "arrives": 0} for at in range(pawns)},
        "queued": [],  # Commands for the next frame, each with what it is about.
        "changed": [],
        "delivered": 0,
    }


def facts(game: Json, places: list[str]) -> Json:
    supply = {place: game["crates"][place] for place in places}
    return {"supply": supply, "room": {place: max(0, CAPACITY - crates) for place, crates in supply.items()}}


def move(game: Json, pawn: Json, place: str, crates: int) -> None:
    game["crates"][place] += crates
    pawn["load"] -= crates
    game["changed"].append(place)


def plan(game: Json) -> list[tuple[Json, Json]]:
    """This frame's commands: those that were queued, an offer to each idle pawn, and each arrival."""
    commands, tick, places = game["queued"], game["tick"], len(game["crates"])
    for number, (name, pawn) in enumerate(game["pawns"].items()):
        if pawn["is_idle"]:
            stack = (tick * 31 + number * 17) % places
            terms = {"stack": f"place-{stack}", "cell": f"place-{(stack + 1 + tick % 7) % places}"}
            terms_in_full = terms | {"quantity": 5 + tick % 8, "trips": 2, "time_limit": 600}
            commands.append(({"op": "offer", "pawn": name, "terms": terms_in_full}, {"pawn": name}))
        elif pawn["job"] and pawn["arrives"] <= tick:
            commands.append(({"op": "deliver" if pawn["load"] else "pick_up", "trip": pawn["job"]["trip"]}, pawn["job"]))
    return list(commands)


def permitted(game: Json, op: str, about: Json) -> None:
    """Does what the coordinator has said yes to. Goods move nowhere else but in a `stop`."""
    pawn = game["pawns"][about["pawn"]]
    pawn["arrives"] = game["tick"] + 10 + game["tick"] % 5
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
    kind, queue = event["event"], game["queued"].append
    if kind == "ask" and event["terms"]["quantity"] > 10:
        queue(({"op": "reply", "call": event["call"], "answer": "counter", "terms": event["terms"] | {"quantity": 10}}, event))
    elif kind == "ask":
        queue(({"op": "reply", "call": event["call"], "answer": "accept"}, event))
    elif kind == "countered":
        queue(({"op": "offer_back", "agreement": event["agreement"]}, event))
    elif kind == "dispatch":
        queue(({"op": "begin", "trip": event["trip"]}, event))
    elif kind == "stop" and (pawn := game["pawns"][event["pawn"]])["job"]:
        move(game, pawn, pawn["job"]["stack"], pawn["load"])
        pawn["job"] = None
    elif kind == "ended":
        game["pawns"][event["pawn"]]["is_idle"] = True


def play(game: Json, snapshot: str | None, options: argparse.Namespace, waits: list[float]) -> None:
    haul = Haul(options.crewlab)
    opening = {"restore": {"save": str(game["tick"]), "snapshot": snapshot}} if snapshot else {"start": {}}
    needs = {name: {"food": 80, "rest": 80} for name in game["pawns"]}
    for event in haul.frame({"tick": game["tick"], "needs": needs} | opening | facts(game, list(game["crates"])))["events"]:
        react(game, event)
    while game["tick"] < options.frames:
        game["tick"] += 1
        commands = plan(game)
        frame = {"tick": game["tick"], "do": [command for command, _ in commands]} | facts(game, game["changed"])
        game["queued"], game["changed"] = [], []
        started = time.perf_counter()
        answer = haul.frame(frame)
        waits.append(time.perf_counter() - started)
        for (command, about), result in zip(commands, answer["results"], strict=True):
            if result["ok"]:
                permitted(game, command["op"], about)
        for event in answer["events"]:
            react(game, event)
        if options.save and game["tick"] % SAVE_EVERY == 0:
            taken = haul.frame({"tick": game["tick"], "do": [{"op": "snapshot", "save": str(game["tick"])}]})
            Path(f"{options.save}.new").write_text(json.dumps([game, taken["results"][0]["snapshot"]]))
            os.replace(f"{options.save}.new", options.save)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for flag, default in ("--pawns", 50), ("--places", 500), ("--frames", 2000):
        parser.add_argument(flag, type=int, default=default)
    parser.add_argument("--save", type=Path, help="keep the game in this file, and go on from it")
    parser.add_argument("--crewlab", default="crewlab", help="the command")
    options, waits = parser.parse_args(), list[float]()
    while True:
        is_saved = options.save and options.save.exists()
        game, snapshot = json.loads(options.save.read_text()) if is_saved else (new_game(options.pawns, options.places), None)
        try:
            play(game, snapshot, options, waits)
            break
        except BrokenPipeError:
            if not options.save:
                raise
            print("the coordinator died; going back to the last save")
    crates = sum(game["crates"].values()) + sum(pawn["load"] for pawn in game["pawns"].values())
    print(f"{game['delivered']} crates delivered, and {crates} in the yard")
    if waits:
        first, last = (1e6 * statistics.median(some) for some in (waits[50:150] or waits, waits[-100:]))
        print(f"median frame: {first:.0f} µs near frame 100, {last:.0f} µs at the end")


if __name__ == "__main__":
    main()
