"""What must survive `kill -9`: small typed records in one SQLite file."""

import asyncio
import hashlib
import logging
import os
import re
import socket
import sqlite3
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from andon.runtime.threads import KeptThread
from andon.storage.files import hand_over
from andon.system import native
from andon.system.files import Files
from andon.values.errors import AndonError

FORMAT_VERSION = 1
SCHEMA = """
CREATE TABLE records (kind TEXT, key TEXT, value BLOB, PRIMARY KEY (kind, key)) WITHOUT ROWID;
CREATE TABLE spells (start REAL, session TEXT, agent TEXT, state TEXT, end REAL, PRIMARY KEY (start, session))
    WITHOUT ROWID;
CREATE INDEX spells_by_end ON spells (end);
"""
RECORDS = "SELECT kind, key, CAST(value AS BLOB) FROM records WHERE value NOT NULL"
# These are SQLite's error codes for saying that the disk or another program is in the way.
OBSTACLES = re.compile("SQLITE_(FULL|IOERR|READONLY|CANTOPEN|PERM|BUSY|LOCKED|PROTOCOL|NOMEM)")
FAILURES = (sqlite3.Error, OSError, UnicodeDecodeError)  # SQLite's message can quote damaged bytes.
FLUSH_SECONDS = 1
"""A disk that is slower than this does not hold up a light."""

T = TypeVar("T")
log = logging.getLogger(__name__)


class Store:
    """The records of one home, which are also held in memory.

    So a disk that is full, read-only or damaged never stops the lights, and what it missed is written once it works
    again. An obstacle, such as a full disk, is waited out. A damaged file is set aside, and a new one is written.
    """

    def __init__(self, path: Path, *, read_only: bool = False) -> None:
        """A `read_only` store is a copy in memory, with no history. It creates and changes no file."""
        self.path = path
        self.on_problem: Callable[[], None] = lambda: None
        self.is_ours: Callable[[], bool] = lambda: True
        """False once the home has gone, since whatever is at this path then belongs to another daemon."""
        self._puts = Counter[str]()
        self._flushed_puts = Counter[str]()
        self._flusher = KeptThread()
        self._log_file = ""
        self._db: sqlite3.Connection | None = None
        self._inode = 0
        self._records: defaultdict[str, dict[str, bytes]] = defaultdict(dict)
        self._unsaved: dict[tuple[str, str], None] = {}
        self._obstacle: str | None = None
        self._damage: str | None = None
        self._may_write = not read_only
        if read_only:
            if _size(path):
                self._salvage()
            new_key = _key_of_place(path.parent)
        else:
            self._load()
            new_key = os.urandom(32)
        keys = self.table("keys", bytes)
        self._key = keys.get("pseudonym") or new_key
        keys.put("pseudonym", self._key)

    @property
    def problem(self) -> str | None:
        """What is wrong with the file, as sentences for a person."""
        return " ".join(filter(None, [self._damage, self._obstacle])) or None

    def table(self, name: str, record_type: type[T]) -> "Table[T]":
        """The records of one kind. Their field names are part of the stored format."""
        return Table(name, self._records[name], record_type, self._changed)

    def pseudonym(self, *names: str) -> str:
        """A stable stand-in that says nothing to anyone without this store's key."""
        text = "\0".join(names).encode(errors="backslashreplace")
        return hashlib.blake2b(text, key=self._key, digest_size=6).hexdigest()

    def run(self, statement: str, *values: object) -> list[Any]:
        """Run SQL for the history, which is too large to hold in memory, and so has gaps where the disk failed."""
        if self._db is None:
            return []
        try:
            return self._db.execute(statement, values).fetchall()
        except FAILURES as error:
            self._recover(error)
            return []

    def save(self) -> bool:
        """Write what is not yet written. Returns whether the disk now has everything."""
        if self._may_write and self.is_ours():
            try:
                self._write()
            except FAILURES as error:
                self._recover(error)
        return self._obstacle is None

    async def flush(self, table: str) -> None:
        """Wait until what was put in this table would survive a power cut. Other writes do not wait for the disk."""
        puts = self._puts[table]
        if puts == self._flushed_puts[table] or self._db is None:
            return
        flushed = asyncio.get_running_loop().run_in_executor(self._flusher, self._flush_unless_done, table, puts)
        with suppress(OSError):
            async with asyncio.timeout(FLUSH_SECONDS):
                await asyncio.shield(flushed)  # A slow disk still gets its flush, after the light has gone ahead.

    def close(self) -> None:
        """Save, and let go of the file."""
        self.on_problem = lambda: None
        if self.save():
            # SQLite trusts its cache, so this is the last chance to notice damage while the records can be saved anew.
            self._disconnect()
            self.save()
        self._may_write = False
        self._disconnect()
        self._flusher.close()

    @property
    def _file(self) -> str:
        """The path may be a link. SQLite keeps its log beside the file that it leads to."""
        return os.path.realpath(self.path)

    def _flush_unless_done(self, table: str, puts: int) -> None:
        """Runs on the flusher's thread. One flush covers all that was put before it, so lights can share it."""
        if self._flushed_puts[table] < puts:
            covered = self._puts[table]
            # SQLite takes no lock on its log, so closing another descriptor of that file releases none.
            native(Files)().flush(self._log_file)
            self._flushed_puts[table] = covered

    def _load(self) -> None:
        try:
            if self.path.exists() and not _size(self.path):  # SQLite would take it for a new store.
                raise sqlite3.DatabaseError("it is empty")
            self._take(self._connect().execute(RECORDS))
        except FAILURES as error:
            self._disconnect()
            # Writing to a file that could not be read would replace its key, and orphan every record in it.
            self._may_write = self._salvage() or _is_damage(error) or not _size(self.path)
            self._recover(error)

    def _salvage(self) -> bool:
        """Read without writing a byte, from both ends up to any damage. Returns whether all could be read."""
        options = "immutable=1"
        if _size(Path(f"{self._file}-wal")):  # SQLite would ignore the write-ahead log of an immutable file.
            options = f"mode=ro&vfs={native(Files).lockless_sqlite_vfs}"
        address = f"{self.path.absolute().as_uri()}?{options}"
        for order in ("ASC", "DESC"):
            with suppress(*FAILURES), closing(sqlite3.connect(address, uri=True)) as db:
                db.execute("PRAGMA locking_mode = EXCLUSIVE")  # This needs no shared memory, which is a file.
                _version(db, self.path)
                self._take(db.execute(f"{RECORDS} ORDER BY kind {order}, key {order}"))
                return True
        return False

    def _take(self, rows: sqlite3.Cursor) -> None:
        for kind, key, value in rows:
            if isinstance(kind, str) and isinstance(key, str):
                self._records[kind][key] = value

    def _changed(self, kind: str, key: str) -> None:
        self._unsaved[kind, key] = None
        self.save()
        if key in self._records[kind]:
            self._puts[kind] += 1  # Only now, because a flush that is starting would count it as covered.

    def _write(self) -> None:
        if self._inode and (self._inode != _inode(self.path) or not _size(self.path)):
            raise sqlite3.DatabaseError("it was deleted or replaced while in use")
        db = self._db or self._connect()
        if self._obstacle and not self._unsaved:
            db.execute(f"PRAGMA user_version = {FORMAT_VERSION}")  # Only a write shows that writing works again.
        while self._unsaved:
            kind, key = next(iter(self._unsaved))
            value = self._records[kind].get(key)
            if value is None:
                db.execute("DELETE FROM records WHERE kind = ? AND key = ?", (kind, key))
            else:
                db.execute("REPLACE INTO records VALUES (?, ?, ?)", (kind, key, value))
            del self._unsaved[kind, key]
        if self._obstacle:
            self._obstacle = None
            self.on_problem()

    def _recover(self, error: Exception) -> None:
        if not self.is_ours():
            return
        before = self.problem
        try:
            if not _is_damage(error):
                raise error
            self._set_aside(error)
            self._write()
        except FAILURES as failure:
            cause = failure.strerror if isinstance(failure, OSError) else failure
            self._obstacle = f"{self.path} cannot be used ({cause}), so changes will not survive a restart."
        if self.problem != before:
            log.warning(self.problem)
            self.on_problem()

    def _set_aside(self, error: Exception) -> None:
        self._disconnect()
        file = self._file
        aside = _unused_name(f"{file}.damaged-{time.strftime('%Y%m%d-%H%M%S')}")
        for suffix in ("-wal", "-shm", ""):
            with suppress(FileNotFoundError):
                os.rename(file + suffix, aside + suffix)
        self._inode = 0
        self._unsaved = {(kind, key): None for kind, records in self._records.items() for key in records}
        kept = ""
        if os.path.exists(aside):
            kept = f"It is kept as {aside}. "
        self._damage = f"The store was damaged ({error}). {kept}A new one has what could be saved, but no history."

    def _connect(self) -> sqlite3.Connection:
        if not self.path.exists():
            _create(self._file)
            hand_over(self.path)
        elif not os.access(self.path, os.W_OK):  # SQLite would open it to read, and never try to write again.
            raise PermissionError(0, "it is read-only")
        self._db = _open(self.path)
        self._inode = _inode(self.path)
        self._log_file = f"{self._file}-wal"
        return self._db

    def _disconnect(self) -> None:
        if self._db:
            self._db.close()
        self._db = None


class Table(Generic[T]):
    """Records of one type, by key. Each write is its own transaction."""

    def __init__(
        self, name: str, records: dict[str, bytes], record_type: type[T], on_change: Callable[[str, str], None]
    ) -> None:
        self._name = name
        self._records = records
        self._on_change = on_change
        self._decoder = msgspec.json.Decoder(record_type)

    def get(self, key: str) -> T | None:
        """The record, or `None` if it is missing or cannot be read."""
        if key not in self._records:
            return None
        try:
            return self._decoder.decode(self._records[key])
        except ValueError:
            log.warning("A record in the store's %s cannot be read, and is left where it is.", self._name)
            return None

    def all(self) -> dict[str, T]:
        """Every record that can be read, in the order of the keys."""
        records = {key: self.get(key) for key in sorted(self._records)}
        return {key: record for key, record in records.items() if record is not None}

    def put(self, key: str, record: T) -> None:
        """Save a record. One that has not changed costs no write."""
        value = msgspec.json.encode(record)
        if value != self._records.get(key):
            self._records[key] = value
            self._on_change(self._name, key)

    def delete(self, key: str) -> None:
        """Remove a record, if it is there."""
        if self._records.pop(key, None) is not None:
            self._on_change(self._name, key)


def _create(file: str) -> None:
    """The store appears whole, so an empty one is never the remains of a first start."""
    draft = Path(f"{file}.new")
    for suffix in ("", "-wal", "-shm", "-journal"):
        Path(f"{draft}{suffix}").unlink(missing_ok=True)
        if suffix:
            Path(f"{file}{suffix}").unlink(missing_ok=True)  # The log of a deleted store would be replayed into this.
    draft.touch(0o600)
    try:
        with closing(_open(draft)) as db:
            db.execute("PRAGMA wal_checkpoint")  # Closing does this too, but says nothing if the disk is full.
        draft.replace(file)
    finally:
        draft.unlink(missing_ok=True)


def _open(path: Path) -> sqlite3.Connection:
    db = sqlite3.connect(path, isolation_level=None, timeout=1)
    try:
        version = _version(db, path)
        db.execute("PRAGMA journal_mode = WAL")
        db.execute("PRAGMA synchronous = NORMAL")
        db.execute("PRAGMA cache_size = -256")
        if version == 0:
            db.executescript(f"BEGIN; {SCHEMA} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;")
        # The history is left out: it can be large, and damage to it shows when it is used.
        if db.execute("PRAGMA quick_check(records)").fetchone() != ("ok",):
            raise sqlite3.DatabaseError("it fails SQLite's own check")
        db.execute("PRAGMA busy_timeout = 0")  # Another program's lock must not hold up a light.
    except Exception:
        db.close()
        raise
    return db


def _version(db: sqlite3.Connection, path: Path) -> int:
    version: int = db.execute("PRAGMA user_version").fetchone()[0]
    if version > FORMAT_VERSION:
        raise AndonError(f"{path} was written by a newer andon. Upgrade andon, or move that file away.")
    return version


def _is_damage(error: Exception) -> bool:
    if isinstance(error, OSError | sqlite3.ProgrammingError | sqlite3.IntegrityError | sqlite3.InterfaceError):
        return False
    return not OBSTACLES.match(getattr(error, "sqlite_errorname", ""))


def _unused_name(stem: str) -> str:
    name = stem
    number = 0
    while os.path.exists(name):
        number += 1
        name = f"{stem}-{number}"
    return name


def _key_of_place(folder: Path) -> bytes:
    """Where no key can be kept, pseudonyms must still be the same at each start."""
    return hashlib.blake2b(os.fsencode(f"{socket.gethostname()}\0{folder}")).digest()


def _size(path: Path) -> int:
    with suppress(OSError):
        return path.stat().st_size
    return 0


def _inode(path: Path) -> int:
    with suppress(FileNotFoundError):
        return path.stat().st_ino
    return 0
