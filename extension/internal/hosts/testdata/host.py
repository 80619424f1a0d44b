"""What the scripts share. Each takes the library and a database of the example data."""

import sqlite3
import sys

LIBRARY, DATABASE = sys.argv[1:3]


def connect() -> sqlite3.Connection:
    db = sqlite3.connect(DATABASE)
    db.enable_load_extension(True)
    db.load_extension(LIBRARY)
    return db


def fitted_items(db: sqlite3.Connection) -> int:
    return len(db.execute("SELECT a FROM irt_fit('lsat')").fetchall())
