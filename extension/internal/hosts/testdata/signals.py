"""Checks that no thread takes one of the host's signals while it runs Go."""

import os
import signal
import sqlite3

from host import connect, fitted_items

SIGNALS = {signal.SIGINT, signal.SIGUSR1, signal.SIGUSR2, signal.SIGWINCH, signal.SIGALRM}

signal.pthread_sigmask(signal.SIG_SETMASK, {signal.SIGUSR2})
db = connect()


def note_mask(_action: int, table: object, *_: object) -> int:
    """Runs under Go, when psyql compiles the statement that reads its source."""
    if table == "lsat":
        masks.append(signal.pthread_sigmask(signal.SIG_BLOCK, []))
    return sqlite3.SQLITE_OK


masks: list[object] = []
db.set_authorizer(note_mask)
fitted_items(db)
if masks and all(mask == SIGNALS for mask in masks):
    print("the calling thread holds them back")
if signal.pthread_sigmask(signal.SIG_BLOCK, SIGNALS) == {signal.SIGUSR2}:
    print("the host's own mask is unchanged")
# With this thread blocking them, only one of Go's could take them.
for number in SIGNALS:
    signal.signal(number, lambda *_: None)
    os.kill(os.getpid(), number)
fitted_items(db)
if signal.sigpending() == SIGNALS:
    print("the signals waited for the host")
