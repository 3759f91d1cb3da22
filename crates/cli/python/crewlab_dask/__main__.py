"""`python -m crewlab_dask`: one crewlab job on a cluster."""

from __future__ import annotations

import argparse
import sys
from asyncio import CancelledError
from contextlib import ExitStack

from crewlab_dask import COMMANDS, ShardError, local_cluster, run

# As crewlab's own exit codes.
_REFUSED = 2
_INTERRUPTED = 130

_EXAMPLES = """\
examples:
  python -m crewlab_dask -o runs.csv sweep crew.toml --seeds 0..9999
  python -m crewlab_dask --shards 4 -o best.rules search ports --arm frugal --evaluations 4000000
  python -m crewlab_dask --scheduler tcp://head:8786 -o explored.json explore crew.toml"""


def _count(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError("write a whole number of at least 1")
    return int(text)


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m crewlab_dask",
        description="Run a crewlab search, sweep or exploration on Dask.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    where = parser.add_mutually_exclusive_group()
    where.add_argument("--scheduler", metavar="ADDRESS", help="use this running cluster")
    where.add_argument("--workers", type=_count, help="local workers [default: one for each core]")
    parser.add_argument("--dashboard-port", type=int, default=8787, help="local [default: 8787]")
    parser.add_argument("--shards", type=_count, default=8, help="parts of the job [default: 8]")
    parser.add_argument("--program", help="the crewlab to run [default: the installed one]")
    parser.add_argument("-o", "--out", required=True, help="where the merged result goes")
    parser.add_argument("--checkpoint", help="search: also save the merged search here")
    parser.add_argument("command", choices=COMMANDS)
    parser.add_argument("arguments", nargs=argparse.REMAINDER, help="as for that command")
    return parser


def main() -> int:
    """Gives the exit code of the merge."""
    parser = _parser()
    args = parser.parse_args()
    if args.checkpoint and args.command != "search":
        parser.error("only a search has a checkpoint")
    outputs = [f"--out={args.out}"]
    if args.checkpoint:
        outputs.append(f"--checkpoint={args.checkpoint}")
    try:
        from distributed import Client

        with ExitStack() as stack:
            cluster = args.scheduler or stack.enter_context(
                local_cluster(args.workers, args.dashboard_port)
            )
            client = stack.enter_context(Client(cluster))  # type: ignore[no-untyped-call]
            print(f"Dashboard: {client.dashboard_link}", file=sys.stderr)
            job = [args.command, *args.arguments]
            return run(client, job, outputs, shards=args.shards, program=args.program)
    except (ShardError, OSError, ValueError) as error:
        print(f"error: {error}", file=sys.stderr)
        return _REFUSED
    # Python's own exit code is 1, which would say that the crew is broken.
    except (Exception, CancelledError) as error:  # noqa: BLE001
        print(f"error: Dask failed: {type(error).__name__}: {error}", file=sys.stderr)
        return _REFUSED
    except KeyboardInterrupt:
        return _INTERRUPTED


if __name__ == "__main__":
    sys.exit(main())
