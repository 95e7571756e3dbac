"""A folder over the real watcher, with nothing that polls: whatever is told here, a watch has heard."""

import asyncio
import errno
import os
import random
import shutil
import sys
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path

import pytest

from andon.agents.signals import Written
from andon.agents.wants import Watch
from andon.sensing import file_watches, sensors
from andon.sensing.file_watches import FileWatches
from andon.sensing.folders import Folder
from andon.sensing.watcher import Watcher
from andon.system import native
from andon.system.macos.watching import MacWatching
from andon.system.watches import Interest
from andon.system.watching import Watching
from tests.support import PATIENCE

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="Elsewhere a folder that moves is found by polling.")


def interest(folder, *, writes=False, on_file=print, on_folder=print):
    return Interest(str(folder), on_file, on_folder, on_lost=print, writes=writes)


class Files(dict):
    """What a reader would believe the files to hold."""

    def take(self, signal):
        if isinstance(signal, Written):
            self[Path(signal.path)] = signal.content.decode()
        else:
            del self[Path(signal.path)]

    async def become(self, expected):
        async with asyncio.timeout(PATIENCE):
            while self != expected:
                await asyncio.sleep(0.001)


@contextmanager
def following(folder, pattern):
    files = Files()
    with closing(Watcher(native(Watching)())) as watcher:
        files.folder = Folder(Watch(str(folder), pattern, read=True), watcher, files.take, pytest.fail)
        with closing(files.folder):
            files.folder.check()
            yield files


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


async def test_on_macos_a_flat_watch_hears_of_a_new_subfolder_and_of_nothing_deeper(tmp_path):
    (tmp_path / "old").mkdir()
    folders = asyncio.Queue()
    with closing(Watcher(MacWatching())) as watcher:
        watcher.watch(interest(tmp_path, on_folder=folders.put_nowait))
        (tmp_path / "old" / "deeper").mkdir()
        (tmp_path / "new").mkdir()
        while (folder := await folders.get()) != str(tmp_path / "new"):
            assert "deeper" not in folder
        assert [emitter.watch.is_recursive for emitter in watcher._watches._folder_observer.emitters] == [True]


@pytest.mark.parametrize("watching", [native(Watching), Watching], ids=["native", "watchdog"])
async def test_a_watch_for_folders_leaves_a_watch_for_files_in_the_same_folder_its_writes(tmp_path, watching):
    file = write(tmp_path / "status", "")
    files = asyncio.Queue()
    with closing(Watcher(watching())) as watcher:
        stop_files = watcher.watch(interest(tmp_path, writes=True, on_file=files.put_nowait))
        stop_folders = watcher.watch(interest(tmp_path))
        file.write_text("waiting")
        async with asyncio.timeout(PATIENCE):
            assert await files.get() == str(file)
        stop_files()
        stop_folders()


@on_linux
@pytest.mark.parametrize("moved", ["home/agent/sessions", "home/agent", "home", "disk/kept", "disk"])
async def test_a_folder_or_link_on_the_way_that_moves_is_heard(tmp_path, moved):
    (tmp_path / "disk" / "kept").mkdir(parents=True)
    (tmp_path / "home").mkdir()
    (tmp_path / "home" / "agent").symlink_to("../disk/kept")
    file = write(tmp_path / "home" / "agent" / "sessions" / "1.json", "busy")
    with following(file.parent, "*.json") as files:
        await files.become({file: "busy"})
        (tmp_path / moved).rename(tmp_path / "away")
        await files.become({})


@on_linux
async def test_a_link_that_is_pointed_elsewhere_is_followed_there(tmp_path):
    for name in ("first", "second"):
        write(tmp_path / name / "sessions" / "1.json", name)
    (tmp_path / "agent").symlink_to("first")
    file = tmp_path / "agent" / "sessions" / "1.json"
    with following(file.parent, "*.json") as files:
        (tmp_path / "draft").symlink_to("second")
        (tmp_path / "draft").replace(tmp_path / "agent")
        await files.become({file: "second"})
        await files.become({write(file, "waiting"): "waiting"})


@on_linux
async def test_a_write_is_not_lost_when_the_kernels_queue_overflows(tmp_path):
    most = int(Path("/proc/sys/fs/inotify/max_queued_events").read_text())
    (tmp_path / "old").mkdir()
    with following(tmp_path, "*/*.json") as files:
        with (tmp_path / "a").open("wb", 0) as first, (tmp_path / "b").open("wb", 0) as second:
            for _ in range(most // 2):
                first.write(b".")
                second.write(b".")
        file = write(tmp_path / "new" / "1.json", "busy")
        await files.become({file: "busy"})
        await files.become({write(file, "waiting"): "waiting"})


@on_linux
async def test_a_folder_is_polled_once_no_watch_is_left_for_a_new_subfolder(tmp_path, monkeypatch):
    from andon.system.linux.inotify import Inotify

    def watch(instance, path, *arguments):
        if path.endswith("new"):
            raise OSError(errno.ENOSPC, "No space left on device")
        return real_watch(instance, path, *arguments)

    real_watch = Inotify.watch
    monkeypatch.setattr(Inotify, "watch", watch)
    with following(tmp_path, "*/*.json") as files:
        assert not files.folder.needs_polling
        await files.become({write(tmp_path / "new" / "1.json", "busy"): "busy"})
        assert files.folder.needs_polling


@on_linux
async def test_a_clean_up_of_many_subfolders_takes_a_few_scans(tmp_path, monkeypatch):
    for number in range(200):
        write(tmp_path / str(number) / "1.json", "idle")
    with following(tmp_path, "*/*.json") as files:
        scans = []
        monkeypatch.setattr(files.folder, "scan", lambda scan=files.folder.scan: scans.append(scan()))
        for number in range(200):
            shutil.rmtree(tmp_path / str(number))
        await files.become({write(tmp_path / "new" / "1.json", "busy"): "busy"})
        assert len(scans) < 10


@on_linux
async def test_a_subfolder_that_was_closed_at_first_is_watched_once_it_can_be_read(tmp_path, monkeypatch):
    from andon.system.linux.inotify import Inotify

    def refusing(function):
        def call(*arguments):
            if str(file.parent) in arguments:
                raise PermissionError(errno.EACCES, "Permission denied")
            return function(*arguments)

        return call

    file = write(tmp_path / "closed" / "1.json", "busy")
    monkeypatch.setattr(file_watches, "READ_AGAIN_SECONDS", 0.01)
    files = Files()
    with closing(Watcher(native(Watching)())) as watcher, closing(FileWatches(watcher, files.take, print)) as watches:
        with monkeypatch.context() as patch:
            patch.setattr(Inotify, "watch", refusing(Inotify.watch))
            patch.setattr(os, "listdir", refusing(os.listdir))
            watches.watch(Watch(str(tmp_path), "*/*.json", read=True), Folder)
        await files.become({file: "busy"})
        await files.become({write(file, "waiting"): "waiting"})


@on_linux
@pytest.mark.parametrize("was_there", [True, False])
async def test_a_link_that_leads_nowhere_is_followed_when_its_folder_comes(tmp_path, monkeypatch, was_there):
    monkeypatch.setattr(file_watches, "AWAY_POLL", 0.01)
    (tmp_path / "agent").mkdir()
    (tmp_path / "agent" / "sessions").symlink_to(tmp_path / "disk")
    file = tmp_path / "agent" / "sessions" / "1.json"
    files = Files()
    if was_there:
        write(tmp_path / "disk" / "1.json", "busy")
    with closing(Watcher(native(Watching)())) as watcher, closing(FileWatches(watcher, files.take, print)) as watches:
        watches.watch(Watch(str(file.parent), "*.json", read=True), Folder)
        if was_there:
            (tmp_path / "disk").rename(tmp_path / "away")
            await files.become({})
        write(tmp_path / "disk" / "1.json", "waiting")
        await files.become({file: "waiting"})


@on_linux
@pytest.mark.parametrize("way", ["folder is a link", "file is a link", "folder is held open"])
async def test_the_settings_are_heard_again_when_their_folder_is_made_again(tmp_path, monkeypatch, way):
    monkeypatch.setattr(sensors, "AWAY_POLL", 0.01)
    real = write(tmp_path / "dotfiles" / "andon" / "config.toml", "old")
    file = tmp_path / "home" / "config.toml"
    seen = Files()
    with ExitStack() as stack:
        if way == "folder is a link":
            file.parent.symlink_to(real.parent)
        elif way == "file is a link":
            file.parent.mkdir()
            file.symlink_to(real)
        else:
            file = real
            stack.callback(os.close, os.open(real.parent, os.O_RDONLY))
        watching = stack.enter_context(closing(sensors.Sensors(print, print)))
        watching.watch_file(file, lambda: seen.update(text=file.exists() and file.read_text()))
        shutil.rmtree(real.parent)
        await seen.become({"text": False})
        await asyncio.sleep(0.05)  # Let the first look pass, so that a later one is needed.
        write(real, "new")
        await seen.become({"text": "new"})


@on_linux
@pytest.mark.parametrize("seed", range(10))
async def test_the_files_are_known_whatever_is_made_moved_or_deleted_around_them(tmp_path, seed):
    chance = random.Random(seed)
    root = tmp_path / "agent" / "sessions"

    def some_folder(depth):
        return root.joinpath(*chance.choices("ab", k=depth))

    with following(root, "*/*/*.json") as files:
        for step in range(80):
            depth = chance.randrange(3)
            folder = some_folder(depth)
            other = chance.choice([some_folder(depth), tmp_path / f"outside-{depth}"])
            action = chance.choice(["write", "write", "move", "delete"])
            if action == "write":
                write(some_folder(2) / "log.json", str(step))
            elif action == "delete":
                shutil.rmtree(folder, ignore_errors=True)
            elif folder.exists() and other.parent.exists() and not other.exists():
                folder.rename(other)
            elif other.exists() and folder.parent.exists() and not folder.exists():
                other.rename(folder)
            if chance.random() < 0.5:
                await files.become({file: file.read_text() for file in root.glob("*/*/*.json")})
        assert not files.folder.needs_polling
