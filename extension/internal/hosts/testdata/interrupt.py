"""Interrupts the statement in the third argument from another thread, and goes on."""

import sqlite3
import sys
import threading

from host import connect, fitted_items

db = connect()
stopped = threading.Event()


def keep_interrupting() -> None:
    while not stopped.wait(0.2):
        db.interrupt()


thread = threading.Thread(target=keep_interrupting)
thread.start()
try:
    db.execute(sys.argv[3])
except sqlite3.OperationalError as error:
    print(error)
stopped.set()
thread.join()
print(fitted_items(db), "items")
