"""Fits a model to a data frame, and reads items and abilities back as data frames.

python3 docs/examples/abilities.py build/psyql.so testdata/lsat.csv
"""

import sqlite3
import sys

import pandas as pd


def connect(library: str) -> sqlite3.Connection:
    db = sqlite3.connect(":memory:")
    db.enable_load_extension(True)
    db.load_extension(library)
    db.enable_load_extension(False)
    return db


def main(library: str, responses: str) -> None:
    db = connect(library)
    pd.read_csv(responses).to_sql("responses", db, index=False)

    # As a value a fit is JSON, which any later call takes as a parameter.
    model: str = db.execute("SELECT irt_fit('responses')").fetchone()[0]
    items = pd.read_sql("SELECT item, a, b FROM irt_bank(?)", db, params=[model])
    abilities = pd.read_sql("SELECT * FROM irt_eap('responses', ?)", db, params=[model])

    print(items.round(2).to_string(index=False))
    print(abilities.groupby("total")["theta"].agg(["size", "mean"]).round(2))


if __name__ == "__main__":
    main(*sys.argv[1:])
