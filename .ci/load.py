"""Runs statements through the installed package, and prints each one's value. Usage: load.py DATABASE SQL..."""

import os
import sqlite3
import sys

import psyql

db: sqlite3.Connection = psyql.connect(sys.argv[1], timeout=1)
for statement in sys.argv[2:]:
    print(db.execute(statement).fetchone()[0])

assert os.path.isfile(psyql.loadable_path())
other = sqlite3.connect(":memory:")
psyql.load(other)
other.execute("SELECT psyql_version()")
try:
    other.execute("SELECT load_extension(?)", [psyql.loadable_path()])
except sqlite3.OperationalError:
    pass
else:
    raise AssertionError("SQL can still load extensions")


class WithoutExtensions(sqlite3.Connection):
    """A connection as it is in a Python that was built without them."""

    def __getattribute__(self, name: str) -> object:
        if "load_extension" in name:
            raise AttributeError(name)
        return super().__getattribute__(name)


try:
    psyql.connect(factory=WithoutExtensions)
except sqlite3.NotSupportedError as error:
    assert "built without SQLite extensions" in str(error)
else:
    raise AssertionError("there was no error")
