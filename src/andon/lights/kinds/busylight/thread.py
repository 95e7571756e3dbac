"""The one thread that uses USB.

hidapi is not safe across threads, and on macOS it is tied to the thread that first used it. One thread also keeps the
calls in order, so that an old colour cannot land after a new one.
"""

import asyncio
from collections.abc import Callable
from functools import cache
from typing import Any, TypeVar

from andon.lights.driver import LightError, Reason
from andon.lights.kinds.extras import import_extra
from andon.runtime.threads import KeptThread

CALL_SECONDS = 3

T = TypeVar("T")


@cache
def usb_thread() -> KeptThread:
    return KeptThread()


async def library() -> Any:
    """The module `usb`. Raises `LightError` if the extra is not installed."""
    need = "USB busy lights need the extra andon[busylight]."
    return await import_extra(f"{__package__}.usb", need, "busylight-core", usb_thread())


async def on_usb_thread(function: Callable[..., T], *arguments: object) -> T:
    """Raises `LightError` if it takes too long. A call that has not begun by then is never made."""
    try:
        async with asyncio.timeout(CALL_SECONDS):
            return await asyncio.get_running_loop().run_in_executor(usb_thread(), function, *arguments)
    except TimeoutError:
        raise LightError(f"USB does not answer within {CALL_SECONDS} s.", Reason.UNREACHABLE) from None
