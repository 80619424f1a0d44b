"""Watches C's heap and the threads over many calls and many connections."""

import ctypes
import os
import sqlite3
from typing import Callable

from host import connect

# One of each way through the shim, with results left unread and calls that fail.
CALLS = [
    "SELECT theta FROM irt_eap(json_object('L1', ? % 2), 'law')",
    "SELECT value FROM psyql_next(json_object('L1', ? % 2), 'law', 'top=3') WHERE item IN ('L2', 'L3') LIMIT 1",
    "SELECT (SELECT b FROM irt_bank('law') WHERE item = column1) FROM (VALUES ('L2'), ('L3'), (?))",
    "SELECT irt_eap(column1, 1, 0) OVER (ROWS 1 PRECEDING) FROM (VALUES (? % 2), (1), (0)) LIMIT 2",
    "SELECT irt_prob(irt_bank('law') ->> 'n_items', 1, ?)",
    "SELECT * FROM irt_eap('SELECT 1 AS person, ''L1'' AS item, ''bad'' AS score', 'law') LIMIT ? + 1",
    "SELECT irt_fit('no table ' || ?)",
    "SELECT irt_eap(2 + ?, 1, 0)",
]
FIRST_FAILING = 5
NOISE = 64 * 1024  # less than malloc's smallest block for each call of one kind


class MallocInfo(ctypes.Structure):
    NAMES = "arena ordblks smblks hblks hblkhd usmblks fsmblks uordblks fordblks keepcost"
    _fields_ = [(name, ctypes.c_size_t) for name in NAMES.split()]


libc = ctypes.CDLL(None)
libc.mallinfo2.restype = MallocInfo


def heap() -> int:
    info = libc.mallinfo2()
    return int(info.uordblks + info.hblkhd)


def threads() -> int:
    return len(os.listdir("/proc/self/task"))


def call(db: sqlite3.Connection, i: int) -> None:
    kind = i % len(CALLS)
    try:
        assert db.execute(CALLS[kind], (i,)).fetchone() and kind < FIRST_FAILING
    except sqlite3.OperationalError:
        assert kind >= FIRST_FAILING


def reconnect(i: int) -> None:
    db = connect()
    call(db, i)
    db.close()


def watch(what: str, repetitions: int, repeat: Callable[[int], None]) -> None:
    for i in range(1000):
        repeat(i)
    heap_before, threads_before = heap(), threads()
    for i in range(repetitions):
        repeat(i)
    grown, started = heap() - heap_before, threads() - threads_before
    flat = grown < NOISE and started <= 2 * (os.cpu_count() or 1) + 4  # Go may yet start a few
    print(f"{repetitions} {what}:", "flat" if flat else f"{grown} more bytes and {started} more threads")


lasting = connect()
lasting.executescript("SELECT psyql_init(); INSERT INTO psyql_models(name, json) VALUES ('law', irt_fit('lsat'))")
watch("calls", 100_000, lambda i: call(lasting, i))
watch("connections", 5000, reconnect)
