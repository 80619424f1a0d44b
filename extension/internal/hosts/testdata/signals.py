"""Checks that none of Go's threads takes one of the host's signals."""

import os
import signal
import sys
from pathlib import Path

from host import connect, fitted_items

NAMES = "INT USR1 USR2 WINCH ALRM VTALRM HUP TERM QUIT PIPE"
SIGNALS = {signal.Signals["SIG" + name] for name in NAMES.split()}

signal.pthread_sigmask(signal.SIG_SETMASK, {signal.SIGUSR2})
db = connect()
fitted_items(db)
if signal.pthread_sigmask(signal.SIG_BLOCK, SIGNALS) == {signal.SIGUSR2}:
    print("the host's own mask is unchanged")

# With this thread blocking them, only one of Go's could take them.
for number in SIGNALS:
    signal.signal(number, lambda *_: None)
    os.kill(os.getpid(), number)
db.execute("SELECT irt_fit('ecpe', 'threads=8')")
taken = SIGNALS - signal.sigpending()
print(f"Go's threads took {taken}" if taken else "the signals waited for the host")


def blocks(task: Path, number: int) -> bool:
    fields = dict(line.split(":", 1) for line in (task / "status").read_text().splitlines())
    return bool(int(fields["SigBlk"], 16) >> (number - 1) & 1)


# Go's monitor and its template thread may take these two, since they never run on a goroutine's stack.
if sys.platform == "linux":
    for number in signal.SIGPROF, signal.SIGCHLD:
        signal.pthread_sigmask(signal.SIG_BLOCK, {number})
        exposed = sum(not blocks(task, number) for task in Path("/proc/self/task").iterdir())
        assert exposed <= 2, f"{exposed} threads take {number.name}"
