"""The SDK's process: when it starts, when it ends, and what happens when it fails."""

import asyncio
import json
import sys
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from andon.mcp import host
from andon.mcp.messages import StdioRequest
from andon.mcp.tools import Result
from andon.runtime.supervision import supervisor
from tests.server.room import furnished
from tests.support import eventually

pytestmark = pytest.mark.slow

PING = {"jsonrpc": "2.0", "id": 1, "method": "ping"}
TOGGLE = {"jsonrpc": "2.0", "id": 2, "method": "tools/call", "params": {"name": "toggle_lights"}}


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def workers_of(pid=None):
    """On Windows, a virtual environment's Python is a launcher with the real one as its child."""
    found = []
    for child in psutil.Process(pid).children(recursive=True):
        try:
            if "andon.mcp.worker" in child.cmdline() and not child.children():
                found.append(child)
        except psutil.NoSuchProcess:
            pass
    return found


def with_host(scenario, command=host.COMMAND):
    """Runs on the real clock, since the worker does."""

    async def main():
        mcp = host.McpHost(command)

        async def ask(message, call_tool=None):
            reply = await mcp.answer(StdioRequest(json.dumps(message).encode(), "2025-11-25"), call_tool)
            return json.loads(reply.body)

        await scenario(ask)

    asyncio.run(main())


def test_the_sdk_starts_only_for_a_request_with_the_token_and_many_share_one_process(andon):
    with furnished(andon) as room:
        assert room.post(PING, Authorization="Bearer wrong")[0] == 401
        assert room.post(PING, Origin="http://localhost:9")[0] == 403
        assert workers_of(andon.process.pid) == []
        with ThreadPoolExecutor(10) as pool:
            assert [status for status, _ in pool.map(room.post, [PING] * 10)] == [200] * 10
        assert "result" in andon.client.post("/mcp/relay", {"message": PING})
        assert len(workers_of(andon.process.pid)) == 1


@pytest.mark.skipif(sys.platform != "linux", reason="reads the daemon's memory map")
def test_the_daemon_never_loads_the_sdk(andon):
    with furnished(andon) as room:
        assert not room.call("toggle_lights")["isError"]
        assert not any("pydantic_core" in each.path for each in psutil.Process(andon.process.pid).memory_maps())


@pytest.mark.parametrize("ending", ["terminate", "kill"])
def test_the_worker_ends_with_the_daemon(andon, ending):
    with furnished(andon) as room:
        room.post(PING)
        [worker] = workers_of(andon.process.pid)
        getattr(andon.process, ending)()
        eventually(lambda: not is_alive(worker))


def test_an_idle_worker_leaves_and_a_request_at_that_moment_is_answered(monkeypatch):
    monkeypatch.setattr(host, "IDLE_SECONDS", 0)

    async def scenario(ask):
        await ask(PING)
        [first] = workers_of()
        await asyncio.sleep(1e-6)  # The idle timer fires, and the process has not gone yet.
        assert "result" in await ask(PING)
        await asyncio.to_thread(eventually, lambda: not is_alive(first) and not workers_of())
        assert supervisor().notes() == []

    with_host(scenario)


def test_a_slow_tool_is_neither_idleness_nor_a_hang(monkeypatch):
    monkeypatch.setattr(host, "IDLE_SECONDS", 0)

    async def scenario(ask):
        async def slow(_call):
            [worker] = workers_of()
            await ask(PING)
            await asyncio.sleep(0.05)
            return Result("Done.", ok=is_alive(worker), away=False)

        assert not (await ask(TOGGLE, slow))["result"]["isError"]
        assert supervisor().notes() == []

    with_host(scenario)


@pytest.mark.parametrize(("fault", "note"), [("kill", "The MCP server failed"), ("suspend", "The MCP server hung")])
def test_a_worker_that_fails_in_a_call_is_replaced_and_the_tool_runs_once(monkeypatch, fault, note):
    monkeypatch.setattr(host, "ANSWER_SECONDS", 4)
    victims = []

    async def toggle(_call):
        victims.extend(workers_of())
        getattr(victims[-1], fault)()
        return Result("Toggled.", ok=True, away=False)

    async def scenario(ask):
        assert (await ask(TOGGLE, toggle))["result"]["content"][0]["text"] == "Toggled."
        [victim] = victims
        assert not is_alive(victim)
        assert supervisor().notes()[0].startswith(note)

    with_host(scenario)


def test_a_worker_that_cannot_start_gives_an_error_and_a_note():
    async def scenario(ask):
        assert "andon status" in (await ask(PING))["error"]["message"]
        assert supervisor().notes()[0].startswith("The MCP server failed")

    with_host(scenario, command=(sys.executable, "-c", "raise SystemExit(1)"))
