"""Fits and scores under a stream of signals, whose handlers come from the library in the third argument."""

import ctypes
import sys

from host import connect

QUERY = """SELECT sum(a) + (SELECT sum(irt_prob(person, 1, score)) FROM lsat) FROM irt_fit('ecpe')"""

db = connect()
expected = db.execute(QUERY).fetchone()
# These calls leave garbage, and each collection would shrink a stack that is not held at its size.
for _ in range(30):
    db.execute(QUERY).fetchone()

handlers = ctypes.CDLL(sys.argv[3])
handlers.start_signals()
if all(db.execute(QUERY).fetchone() == expected for _ in range(30)):
    print("every fit agrees")
if handlers.stop_signals() > 0:
    print("the handlers ran")
