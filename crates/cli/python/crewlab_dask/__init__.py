"""Runs `crewlab search`, `sweep` and `explore` on a Dask cluster.

A job is cut into shards, each of which is one task that runs the `crewlab` command. A shard gives
the same bytes wherever and however often it runs, so Dask may repeat those of a lost worker::

    with local_cluster(workers=2) as cluster, Client(cluster) as client:
        run(client, ["sweep", "crew.toml", "--seeds", "0..999"], ["-o", "runs.csv"], shards=8)

Workers read the inputs themselves, from a directory with the same path as the caller's.
"""

from __future__ import annotations

import shutil
import subprocess
import sysconfig
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

# Dask is an extra. The driver must be able to say that it is missing.
if TYPE_CHECKING:
    from distributed import Client, LocalCluster

__all__ = ["COMMANDS", "ShardError", "local_cluster", "run"]

# The flag that saves one shard of each command.
_SAVE_FLAGS = {"search": "--checkpoint", "sweep": "-o", "explore": "-o"}
COMMANDS = tuple(_SAVE_FLAGS)

# A shard that finds a failure (1) or decides nothing (3) has still done its work.
_FINISHED = (0, 1, 3)


class ShardError(RuntimeError):
    """A shard was refused, or could not be started. The message is what `crewlab` said."""


def local_cluster(workers: int | None = None, dashboard_port: int = 8787) -> LocalCluster:
    """Starts one process for each worker. Nothing listens on any address but 127.0.0.1."""
    from distributed import LocalCluster

    return LocalCluster(  # type: ignore[no-untyped-call]
        n_workers=workers,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=f"127.0.0.1:{dashboard_port}",
        worker_dashboard_address="127.0.0.1:0",
    )


def run(
    client: Client,
    job: Sequence[str],
    outputs: Sequence[str],
    *,
    shards: int,
    program: str | None = None,
) -> int:
    """Runs `crewlab JOB` in `shards` parts, merges them here, and gives the merge's exit code.

    `job` starts with one of `COMMANDS`. `outputs` are flags for the merge alone, such as `-o`.
    `program` is the `crewlab` to run; by default, the one installed beside each Python.
    """
    if not job or job[0] not in COMMANDS:
        raise ValueError(f"a job starts with one of {', '.join(COMMANDS)}")
    if shards < 1:
        raise ValueError("a job needs at least one shard")
    # Not pure: the files that a job names may have changed since it last ran.
    futures = [
        client.submit(
            _shard, program, list(job), f"{number}/{shards}", str(Path.cwd()), pure=False
        )
        for number in range(1, shards + 1)
    ]
    parts: list[bytes] = client.gather(futures)  # type: ignore[no-untyped-call]
    with tempfile.TemporaryDirectory(prefix="crewlab-") as scratch:
        files = [Path(scratch, f"shard-{number}") for number in range(1, shards + 1)]
        for file, part in zip(files, parts, strict=True):
            file.write_bytes(part)
        # Only a search needs its inputs again, to check the crews and to name their parts.
        again = job if job[0] == "search" else job[:1]
        merge = [program or _installed(), *again, *outputs, "--merge", *map(str, files)]
        return subprocess.run(merge, check=False).returncode


def _shard(program: str | None, job: list[str], shard: str, directory: str) -> bytes:
    with tempfile.TemporaryDirectory(prefix="crewlab-") as scratch:
        saved = Path(scratch, "shard")
        flags = ["--shard", shard, "--threads", "1", _SAVE_FLAGS[job[0]], str(saved)]
        try:
            done = subprocess.run(
                [program or _installed(), *job, *flags],
                cwd=directory,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                encoding="utf-8",
                errors="replace",
                check=False,
            )
        except OSError as error:
            raise ShardError(f"shard {shard} could not start: {error}") from error
        if done.returncode not in _FINISHED or not saved.exists():
            raise ShardError(f"shard {shard} exited {done.returncode}:\n{done.stderr.rstrip()}")
        return saved.read_bytes()


def _installed() -> str:
    return shutil.which("crewlab", path=sysconfig.get_path("scripts")) or "crewlab"
