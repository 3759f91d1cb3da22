"""Runs each job on two workers, and kills one while it holds a shard.

Usage: killed_worker.py CREWLAB SHARDS (OUT JOB)...
"""

import os
import shlex
import signal
import sys
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from crewlab_dask import local_cluster, run
from distributed import Client

# Notes which process started it, and holds its shard until the test has killed a worker.
GATE = """#!/bin/sh
echo $PPID >> started
until [ -e open ] || [ ! -e started ]; do sleep 0.05; done
exec {} "$@"
"""


def run_and_kill(client, job, out, shards):
    started, gate_open = Path("started"), Path("open")
    started.write_text("")
    gate_open.unlink(missing_ok=True)
    with ThreadPoolExecutor() as pool:
        merged = pool.submit(run, client, job, ["-o", out], shards=shards, program="./gate")
        try:
            deadline = time.monotonic() + 60
            while not started.read_text().endswith("\n"):
                assert time.monotonic() < deadline and not merged.done()
                time.sleep(0.05)
            victim = int(started.read_text().split()[0])
            assert victim in client.run(os.getpid).values()
            os.kill(victim, signal.SIGKILL)
        finally:
            gate_open.touch()
        print(job[0], "exited", merged.result())
    # Every shard, the lost one again, and the merge.
    assert len(started.read_text().split()) >= shards + 2


def main():
    crewlab, shards, *jobs = sys.argv[1:]
    Path("gate").write_text(GATE.format(shlex.quote(crewlab)))
    Path("gate").chmod(0o755)
    with local_cluster(workers=2, dashboard_port=0) as cluster, Client(cluster) as client:
        addresses = [cluster.scheduler_address, client.dashboard_link, *client.nthreads()]
        assert all("://127.0.0.1:" in address for address in addresses), addresses
        direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
        assert b"Dask" in direct.open(client.dashboard_link).read()
        for out, job in zip(jobs[::2], jobs[1::2], strict=True):
            client.wait_for_workers(2, timeout=60)
            run_and_kill(client, shlex.split(job), out, int(shards))


if __name__ == "__main__":
    main()
