"""What must happen before the rest of the package is imported."""

import os
import sys


def fix_hash_seed() -> None:
    """Starts this program afresh with the hash seed 0, unless it has that already.

    The sets that crewlab hands to a handler are sorted. This is for those that the handler makes.
    """
    if os.environ.get("PYTHONHASHSEED") == "0":
        return
    os.environ["PYTHONHASHSEED"] = "0"
    words = [sys.executable, *sys.orig_argv[1:]]
    if sys.platform == "win32":
        import subprocess

        # There, `exec` would start another process and end this one.
        os._exit(subprocess.call(words))
    os.execv(sys.executable, words)


# While `python -m NAME` imports the package, its first argument is `-m`.
if sys.argv[:1] == ["-m"] and sys.orig_argv[-len(sys.argv)] in ("crewlab", "-mcrewlab"):
    fix_hash_seed()
    # A protocol called `queue.py` must not stand in for the standard library.
    if sys.path[0] == os.getcwd():
        del sys.path[0]
