"""Idle sessions of all twelve agents, made of the files, hooks and connections that each of them would leave."""

import json
import os
import socket
import time
from itertools import cycle

from andon.agents import AGENTS
from andon.storage.endpoint import Endpoint
from tests.sensing.support import ClaudeSession, CodexDaemon, CodexRollout, CopilotSession, GeminiSession, append, now
from tests.support import eventually

OLD_COPILOT_SESSIONS = 5000
FOUND_AT_THE_START = ("claude", "codex", "copilot", "kimi")


class Agents:
    """Each method that is named for an agent opens one session of it."""

    def __init__(self, andon, stack):
        self._andon = andon
        self._home = andon.home
        self._stack = stack
        self.codex_daemon = CodexDaemon(andon.home / ".codex")
        stack.callback(self.codex_daemon.close)
        self.codex_daemon.start()
        last_week = time.time() - 7 * 24 * 3600
        for number in range(OLD_COPILOT_SESSIONS):
            session = andon.home / ".copilot" / "session-state" / f"old-{number}"
            session.mkdir(parents=True)
            os.utime(session, (last_week, last_week))

    def start_with(self, pids):
        """Start the daemon, with one session for each pid. The agents take turns."""
        sessions = list(zip(cycle(AGENTS.values()), pids))
        for agent, pid in sessions:
            if agent.name in FOUND_AT_THE_START:
                getattr(self, agent.name)(pid)
        self._andon.start()
        for agent, pid in sessions:
            if agent.name not in FOUND_AT_THE_START:
                getattr(self, agent.name)(pid)
        eventually(lambda: len(self._rows()) == len(sessions))
        assert len({agent for agent, _ in self._rows()}) == 12, "Install andon afresh."

    def claude(self, pid):
        ClaudeSession(self._home / ".claude", pid).status("idle")

    def cline(self, pid):
        file = self._home / ".cline" / "data" / "sessions" / f"s{pid}" / f"s{pid}.json"
        manifest = {"pid": pid, "cwd": "/code/shop", "source": "cli", "interactive": True}
        append(file, manifest | {"status": "running"})
        eventually(lambda: ("cline", "working") in self._rows())
        file.write_text(json.dumps(manifest | {"status": "idle"}))
        eventually(lambda: ("cline", "working") not in self._rows())

    def codex(self, pid):
        self.codex_daemon.set(CodexRollout(self._home / ".codex", f"thread-{pid}").id, "idle")

    def copilot(self, pid):
        CopilotSession(self._home / ".copilot", pid, f"s{pid}", "github/autopilot").log("session.start")

    def cursor(self, pid):
        payload = {"cursor_version": "2026.11.19", "conversation_id": f"s{pid}", "generation_id": "first"}
        self._hook("cursor", "beforeSubmitPrompt", pid, payload)
        self._hook("cursor", "stop", pid, payload | {"status": "aborted"})

    def gemini(self, pid):
        gemini = GeminiSession(self._andon, f"s{pid}")
        gemini.log("user")
        for event in ("BeforeAgent", "AfterAgent"):
            self._hook("gemini", event, pid, gemini.payload())

    def grok(self, pid):
        append(self._home / ".grok" / "sessions" / "shop" / f"s{pid}" / "events.jsonl", {"type": "turn_started"})
        for event in ("UserPromptSubmit", "StopCancelled"):
            self._hook("grok", event, pid, {"hookEventName": event, "sessionId": f"s{pid}", "timestamp": now()})

    def kilo(self, pid):
        self._plug("kilo", pid, {"type": "session.execution.interrupted", "data": {"sessionID": f"s{pid}"}})

    def kimi(self, pid):
        session = self._home / ".kimi-code" / "sessions" / "wd_shop_1" / f"session_{pid}"
        append(session / "state.json", {"cwd": "/code/shop"})
        append(session / "presence" / f"{pid}-e5d8.json")
        prompt = {"type": "turn.prompt", "origin": {"kind": "user"}, "promptId": "first"}
        cancel = {"type": "turn.ended", "reason": "cancelled", "continuation": "none"}
        heading = {"agentId": "main", "time": time.time() * 1000}
        append(session / "agents" / "main" / "wire.jsonl", heading | prompt, heading | cancel)
        append(self._home / ".kimi-code" / "locks" / "sessions" / f"session_{pid}.lock", {"pid": pid})

    def opencode(self, pid):
        self._plug("opencode", pid, {"type": "session.execution.interrupted", "data": {"sessionID": f"s{pid}"}})

    def pi(self, pid):
        self._plug("pi", pid, {"type": "facts", "session": f"s{pid}", "cwd": "/code/shop"})

    def qwen(self, pid):
        log = self._home / ".qwen" / "projects" / "-code-shop" / "chats" / f"s{pid}.jsonl"
        append(log)
        for event in ("UserPromptSubmit", "Stop"):
            payload = {"hook_event_name": event, "session_id": f"s{pid}", "transcript_path": str(log), "prompt": "Go"}
            self._hook("qwen", event, pid, payload | {"cwd": "/code/shop", "timestamp": now()})

    def _rows(self):
        return [(session["agent"], session["state"]) for session in self._andon.status()["sessions"]]

    def _hook(self, agent, event, pid, payload):
        self._andon.client.post(f"/hook/{agent}/{event}?pid={pid}", payload)

    def _plug(self, agent, pid, event):
        plugin = self._stack.enter_context(socket.socket(socket.AF_UNIX))
        plugin.connect(Endpoint.read(self._andon.folder / "endpoint").socket)
        line = json.dumps(event) + "\n"
        head = f"POST /plugin/{agent}?pid={pid} HTTP/1.1\r\nHost: andon\r\nTransfer-Encoding: chunked\r\n\r\n"
        plugin.sendall(f"{head}{len(line):x}\r\n{line}\r\n".encode())
