"""Runs goldset and makes its Nth step fail: python faulty.py kill|full N ARGUMENTS...

A step is whatever changes the disk: writing, renaming or deleting a file, or starting git or DVC to do so.
It exits 99 if the command had fewer steps.
"""

import errno
import os
import signal
import sys
from pathlib import Path

from goldset.cli import main

fault, wanted, *arguments = sys.argv[1:]
root, steps = str(Path.cwd()), 0
WRITERS = {"add", "push", "commit", "tag", "update-index", "update-ref"}


def is_step(event, details):
    if event == "open":
        return fault == "full" and str(details[0]).startswith(root) and details[2] & (os.O_WRONLY | os.O_RDWR)
    if event == "subprocess.Popen":
        return fault == "kill" and WRITERS & set(details[1][:6])
    return (
        fault == "kill"
        and event in ("os.rename", "os.remove")
        and str(details[0]).startswith(root)
        and Path(details[0]).exists()
    )


def hook(event, details):
    global steps
    if event in ("open", "subprocess.Popen", "os.rename", "os.remove") and is_step(event, details):
        steps += 1
        if steps == int(wanted) and fault == "kill":
            os.kill(os.getpid(), signal.SIGKILL)
        if steps >= int(wanted):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), details[0])


sys.addaudithook(hook)
try:
    main(arguments)
finally:
    if steps < int(wanted):
        os._exit(99)
