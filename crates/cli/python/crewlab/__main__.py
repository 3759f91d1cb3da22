"""`python -m crewlab FILE.py`: serves the file's system on the wire, or runs one of its nodes."""

from __future__ import annotations

import argparse
from pathlib import Path

from crewlab._load import load
from crewlab._maelstrom import run_on
from crewlab._process import exit_after, take_streams
from crewlab._wire import serve_on


def _main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m crewlab",
        description="Answer crewlab's requests about a system, as `crewlab explore FILE.py` needs.",
    )
    parser.add_argument("target", metavar="FILE.py[:NAME]", help="the file, and which system in it")
    parser.add_argument(
        "--maelstrom",
        metavar="DIR",
        type=Path,
        help="instead, run one node for real under Maelstrom's protocol, with its disk in DIR",
    )
    parser.add_argument("--nodes", metavar="A,B", help="the node that each of `node_ids` plays")
    args = parser.parse_args()
    if args.nodes and not args.maelstrom:
        parser.error("--nodes goes with --maelstrom")
    streams = take_streams()
    system = load(args.target)
    if args.maelstrom:
        run_on(streams, system, args.maelstrom, args.nodes.split(",") if args.nodes else ())
    else:
        serve_on(streams, system)


if __name__ == "__main__":
    exit_after(_main)
