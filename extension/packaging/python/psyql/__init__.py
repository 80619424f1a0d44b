"""Loads psyql, psychometrics in plain SQL, into a connection of the sqlite3 module.

    db = psyql.connect("exam.db")
    db.execute("SELECT item, a, b FROM irt_fit('responses')").fetchall()

`SELECT * FROM psyql_help` lists the functions.
"""

from __future__ import annotations

import os
import sqlite3
import sys
from typing import Any, Protocol

__all__ = ["connect", "load", "loadable_path"]

_SUFFIX = {"darwin": ".dylib", "win32": ".dll"}.get(sys.platform, ".so")


class _Connection(Protocol):
    """A connection of sqlite3, or of a module like it, such as pysqlite3 or APSW."""

    def enable_load_extension(self, enable: bool, /) -> None: ...

    def load_extension(self, path: str, /) -> None: ...


def loadable_path() -> str:
    """Returns the path of the SQLite extension, for any program that can load one."""
    return os.path.join(os.path.dirname(os.path.abspath(__file__)), "psyql" + _SUFFIX)


def load(connection: _Connection) -> None:
    """Adds psyql's functions to an open connection, and leaves the loading of extensions switched off."""
    if not hasattr(connection, "enable_load_extension"):
        kind = type(connection)
        if not isinstance(connection, sqlite3.Connection):
            raise TypeError(f"psyql.load takes a sqlite3 connection, not a {kind.__module__}.{kind.__qualname__}")
        raise sqlite3.NotSupportedError(
            f"this Python ({sys.executable}) was built without SQLite extensions, so it cannot load psyql. "
            "Use one from conda-forge, Homebrew or your Linux distribution, or build it with "
            "--enable-loadable-sqlite-extensions. The psyql command works with any Python."
        )
    connection.enable_load_extension(True)
    try:
        connection.load_extension(loadable_path())
    finally:
        # Left on, it would let any SQL text load a library.
        connection.enable_load_extension(False)


def connect(path: str | os.PathLike[str] = ":memory:", **options: Any) -> sqlite3.Connection:
    """Opens a database as sqlite3.connect does, with the same keyword options, and loads psyql."""
    connection: sqlite3.Connection = sqlite3.connect(path, **options)
    try:
        load(connection)
    except BaseException:
        connection.close()
        raise
    return connection
