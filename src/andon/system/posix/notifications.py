"""Notifications by the freedesktop.org specification, over the session bus."""

import asyncio
from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import partial
from typing import Any, NamedTuple

from andon.system.notifications import ANSWER_SECONDS, Click, Notifications
from andon.system.posix.session_bus import session_bus_address
from andon.values.errors import AndonError

MARKUP_ESCAPES = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;"})
"""Importing `html` for this would keep half a megabyte of tables in the daemon."""
SERVICE = "org.freedesktop.Notifications"
OBJECT_PATH = "/org/freedesktop/Notifications"
REPLACES_NONE = 0
NEVER_EXPIRES = 0
CLICK = "default"
MOST_CLICKABLE = 50


class _Answer(NamedTuple):
    server: str
    """Tells this notification server from every other, and from itself before a restart."""
    values: tuple[Any, ...]
    connection: Any
    """Still open. The caller closes it."""


class _Listener:
    """Waits for a click on one notification. A server may tell only the connection that sent it."""

    def __init__(self, answer: _Answer, on_click: Callable[[], None]) -> None:
        self.is_open = True
        self._connection = answer.connection
        self._number = answer.values[0]
        self._on_click = on_click
        self._loop = asyncio.get_running_loop()
        self._loop.add_reader(self._connection.sock, self._read)

    def close(self) -> None:
        if self.is_open:
            self.is_open = False
            self._loop.remove_reader(self._connection.sock)
            self._connection.close()

    def _read(self) -> None:
        from jeepney import HeaderFields

        while self.is_open:
            try:
                message = self._connection.receive(timeout=0)
            except TimeoutError:
                return
            except OSError:
                self.close()
                return
            signal = message.header.fields.get(HeaderFields.member)
            if signal == "ActionInvoked" and message.body == (self._number, CLICK):
                self._on_click()
            elif signal == "NotificationClosed" and message.body[:1] == (self._number,):
                self.close()


class PosixNotifications(Notifications):
    """Connects for each call, so a bus or a notification server that restarts needs no care."""

    def __init__(self) -> None:
        self._listeners: dict[str, _Listener] = {}

    async def show(self, notification_id: str, title: str, body: str, click: Click | None = None) -> str:
        (capabilities,) = (await _call("GetCapabilities")).values
        if "body-markup" in capabilities:  # Only the body is read as markup. Any other server would show the escapes.
            body = body.translate(MARKUP_ESCAPES)
        self._listeners = {receipt: each for receipt, each in self._listeners.items() if each.is_open}
        actions = []
        has_room = len(self._listeners) < MOST_CLICKABLE  # Each takes a connection, and a bus allows only so many.
        if click and has_room and "actions" in capabilities:
            actions = [CLICK, "Go to the session"]
        arguments: object = ("andon", REPLACES_NONE, "dialog-information", title, body, actions, {}, NEVER_EXPIRES)
        answer = await _open_call("Notify", "susssasa{sv}i", arguments)
        receipt = f"{answer.server} {answer.values[0]}"
        if click and actions:
            self._listeners[receipt] = _Listener(answer, click.call)
        else:
            answer.connection.close()
        return receipt

    async def withdraw(self, notification_id: str, receipt: str) -> None:
        if not receipt:
            return
        if receipt in self._listeners:
            self._listeners.pop(receipt).close()
        server, _, number = receipt.rpartition(" ")
        with suppress(AndonError):
            answer = await _call("GetServerInformation")
            # A server that was started since has lost the notification, and may have given its number to another's.
            if answer.server == server:
                await _call("CloseNotification", "u", (int(number),))

    async def check(self) -> None:
        await _call("GetServerInformation")


async def _call(method: str, signature: str | None = None, arguments: object = ()) -> _Answer:
    answer = await _open_call(method, signature, arguments)
    answer.connection.close()
    return answer


async def _open_call(method: str, signature: str | None, arguments: object) -> _Answer:
    try:
        async with asyncio.timeout(ANSWER_SECONDS):
            return await asyncio.to_thread(_call_and_block, method, signature, arguments)
    except (OSError, ValueError, RuntimeError, ImportError):
        raise AndonError("No desktop session can be reached, so no notification can be shown.") from None


def _call_and_block(method: str, signature: str | None, arguments: object) -> _Answer:
    import jeepney
    from jeepney.io.blocking import open_dbus_connection

    service = jeepney.DBusAddress(OBJECT_PATH, SERVICE, SERVICE)
    with ExitStack() as on_failure:
        bus = on_failure.enter_context(open_dbus_connection(session_bus_address()))
        ask = partial(bus.send_and_get_reply, timeout=ANSWER_SECONDS)
        (bus_id,) = ask(jeepney.message_bus.GetId()).body
        ask(jeepney.message_bus.AddMatch(jeepney.MatchRule(type="signal", sender=SERVICE, interface=SERVICE)))
        reply = ask(jeepney.new_method_call(service, method, signature, arguments))
        if reply.header.message_type is jeepney.MessageType.error:
            raise AndonError("This desktop has no notification server running. Start one, such as dunst or mako.")
        on_failure.pop_all()
    return _Answer(bus_id + reply.header.fields[jeepney.HeaderFields.sender], reply.body, bus)
