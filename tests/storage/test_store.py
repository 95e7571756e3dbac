import asyncio
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest

from andon.storage.store import Store
from andon.system.files import Files
from andon.values.errors import AndonError
from tests.support import eventually


def test_records_and_pseudonyms_last_and_differ_from_another_stores(tmp_path):
    with closing(Store(tmp_path / "one")) as store:
        store.table("numbers", int).put("a", 1)
        name = store.pseudonym("claude", "session")
    with closing(Store(tmp_path / "one")) as store, closing(Store(tmp_path / "two")) as other:
        assert store.table("numbers", int).all() == {"a": 1}
        assert store.pseudonym("claude", "session") == name != other.pseudonym("claude", "session")


def test_a_damaged_store_is_set_aside_whole_and_said_so(tmp_path):
    (tmp_path / "store").write_bytes(b"not a database" * 100)
    with closing(Store(tmp_path / "store")) as store:
        store.table("numbers", int).put("a", 1)
        assert store.table("numbers", int).get("a") == 1
        (aside,) = tmp_path.glob("store.damaged-*")
        assert str(aside) in store.problem
    assert aside.read_bytes() == b"not a database" * 100


def test_a_full_disk_is_reported_until_it_has_room_again(tmp_path):
    with closing(Store(tmp_path / "store")) as store:
        store.run("PRAGMA max_page_count = 4")
        store.table("texts", str).put("a", "x" * 100_000)
        assert "full" in store.problem
        store.run("PRAGMA max_page_count = 1000")
        store.table("texts", str).put("b", "y")
        assert store.problem is None
        with closing(Store(tmp_path / "store")) as reopened:
            assert reopened.table("texts", str).all() == {"a": "x" * 100_000, "b": "y"}


def test_a_store_from_a_newer_release_is_refused_and_left_alone(tmp_path):
    with closing(sqlite3.connect(tmp_path / "store")) as db:
        db.execute("PRAGMA user_version = 999")
    before = (tmp_path / "store").read_bytes()
    with pytest.raises(AndonError, match="newer andon"):
        Store(tmp_path / "store")
    assert (tmp_path / "store").read_bytes() == before


def test_an_empty_store_is_a_note(tmp_path):
    (tmp_path / "store").touch()
    with closing(Store(tmp_path / "store")) as store:
        assert "it is empty" in store.problem


def test_a_store_that_is_a_link_stays_one_when_it_is_replaced(tmp_path):
    (tmp_path / "elsewhere").write_bytes(b"not a database" * 100)
    (tmp_path / "store").symlink_to(tmp_path / "elsewhere")
    with closing(Store(tmp_path / "store")) as store:
        store.table("numbers", int).put("a", 1)
    with closing(Store(tmp_path / "elsewhere")) as store:
        assert store.table("numbers", int).all() == {"a": 1}


async def test_lights_that_flush_during_a_flush_share_the_next_one(tmp_path, monkeypatch):
    flushed = []
    disk = threading.Event()
    monkeypatch.setattr("andon.storage.store.FLUSH_SECONDS", None)
    monkeypatch.setattr(Files, "flush", lambda _, path: (flushed.append(Path(path).read_bytes()), disk.wait()))
    with closing(Store(tmp_path / "store.db")) as store:
        flushes = []
        for number in range(15):
            store.table("loans", str).put(str(number), f"scene {number}")
            flushes.append(asyncio.create_task(store.flush("loans")))
            await asyncio.sleep(0)
            await asyncio.to_thread(eventually, lambda: flushed)
        assert not any(flush.done() for flush in flushes)
        disk.set()
        await asyncio.gather(*flushes)
    assert [b"scene 14" in content for content in flushed] == [False, True]


async def test_a_flush_waits_for_the_disk_only_for_what_was_put_in_its_table(tmp_path, monkeypatch):
    flushed = []
    monkeypatch.setattr(Files, "flush", lambda _, path: flushed.append(Path(path).read_bytes()))
    with closing(Store(tmp_path / "store")) as store:
        store.table("loans", str).put("a", "the scene")
        await store.flush("loans")
        store.table("loans", str).delete("a")
        store.table("others", str).put("a", "anything")
        await store.flush("loans")
    assert [b"the scene" in content for content in flushed] == [True]
