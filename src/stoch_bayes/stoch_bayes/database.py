"""Creating, repairing and opening a study's SQLite file."""

import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path

import optuna
from optuna.storages import RDBStorage
from sqlalchemy import URL

from stoch_description.files import writing

STUDY_NAMES = ("search", "finals")


def open_storage(path: Path) -> RDBStorage:
    """Return Optuna's storage at `path`, which is created atomically if it is missing."""
    if path.exists():
        _repair_database(path)
    else:
        _create_database(path)
    return _connect_storage(path)


def _connect_storage(path: Path) -> RDBStorage:
    return RDBStorage(URL.create("sqlite", database=str(path)).render_as_string())


def _create_database(path: Path) -> None:
    """Build the database elsewhere and move it: Optuna commits each table and index separately."""
    with writing(path), tempfile.TemporaryDirectory(prefix=".draft_", dir=path.parent) as directory:
        draft = Path(directory) / path.name
        storage = _connect_storage(draft)
        for name in STUDY_NAMES:
            optuna.create_study(storage=storage, study_name=name, direction="maximize")
        storage.engine.dispose()
        if not path.exists():  # `stoch report` takes no lock, so it may have been quicker.
            path.with_name(f"{path.name}-journal").unlink(missing_ok=True)
            draft.replace(path)


def _repair_database(path: Path) -> None:
    """Verify the file's pages, and restore the unique index on study names if it is missing.

    Version 0.1.0 could be interrupted between the table and that index. Every later opening then
    added studies of the same names, which have no trials, and Optuna could find none by name.
    """
    with closing(sqlite3.connect(path)) as connection, connection:
        (integrity,) = connection.execute("PRAGMA integrity_check(1)").fetchone()
        if integrity != "ok":
            raise sqlite3.DatabaseError(f"it is damaged ({integrity.splitlines()[-1]})")
        names = {name for (name,) in connection.execute("SELECT name FROM sqlite_master")}
        if "studies" not in names or "ix_studies_study_name" in names:
            return
        duplicates = "NOT IN (SELECT min(study_id) FROM studies GROUP BY study_name)"
        for table in ("study_directions", "studies"):
            if table in names:
                connection.execute(f"DELETE FROM {table} WHERE study_id {duplicates}")
        connection.execute("CREATE UNIQUE INDEX ix_studies_study_name ON studies (study_name)")
