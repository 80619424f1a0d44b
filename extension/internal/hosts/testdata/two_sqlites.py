"""Loads psyql through Python's SQLite, and then through a copy of that library."""

import ctypes
import ctypes.util
import shutil
import tempfile
from pathlib import Path

from host import LIBRARY, connect, fitted_items

db = connect()
ctypes.CDLL(ctypes.util.find_library("sqlite3"))
mappings = Path("/proc/self/maps").read_text().splitlines()
original = next(line.split()[-1] for line in mappings if "libsqlite3.so" in line)
with tempfile.TemporaryDirectory() as folder:
    other = ctypes.CDLL(shutil.copy(original, folder))

handle, message = ctypes.c_void_p(), ctypes.c_char_p()
other.sqlite3_open(b":memory:", ctypes.byref(handle))
other.sqlite3_enable_load_extension(handle, 1)
other.sqlite3_load_extension(handle, LIBRARY.encode(), None, ctypes.byref(message))
print((message.value or b"loaded").decode().split(";")[0])
print(fitted_items(db), "items")
