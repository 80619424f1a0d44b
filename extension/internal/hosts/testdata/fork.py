"""Uses psyql in children forked before and after it is loaded."""

import os
import signal
import sqlite3
from typing import Callable

from host import connect, fitted_items


def in_child(what: str, task: Callable[[], object]) -> None:
    if os.fork() == 0:
        signal.alarm(60)  # a child that hangs must not outlive the test
        try:
            outcome = task()
        except sqlite3.Error as error:
            outcome = str(error).split(";")[0]
        print(f"{what}: {outcome}", flush=True)
        os._exit(0)
    os.wait()


in_child("child forked before loading", lambda: fitted_items(connect()))
db = connect()
fitted_items(db)
in_child("child's table", lambda: fitted_items(db))
in_child("child's aggregate", lambda: db.execute("SELECT irt_eap(score, 1, 0) FROM lsat").fetchall())
in_child("child's new connection", connect)
print("parent:", fitted_items(db))
