"""paho's client. Importing it takes a while, so that happens on the connection's own thread."""

import time
from collections.abc import Callable

from paho.mqtt.client import Client, MQTTv5
from paho.mqtt.enums import CallbackAPIVersion, MQTTErrorCode

SHORTEST_SLEEP_SECONDS = 0.1


class ReportingClient(Client):
    """Tells of an exception on its network thread, which would otherwise end in silence."""

    def __init__(self, client_id: str, on_crash: Callable[[Exception], None]) -> None:
        super().__init__(CallbackAPIVersion.VERSION2, client_id, protocol=MQTTv5, reconnect_on_failure=False)
        self._on_crash = on_crash

    def keep_in_flight(self, most: int) -> None:
        """Send no more unconfirmed messages than the broker takes. paho can be told that only before it connects."""
        self._max_inflight_messages = min(self.max_inflight_messages, most)

    def loop_forever(self, timeout: float = 1, retry_first_connection: bool = False) -> MQTTErrorCode:
        try:
            return super().loop_forever(timeout, retry_first_connection)
        except Exception as error:
            self._on_crash(error)
            return MQTTErrorCode.MQTT_ERR_UNKNOWN

    def _loop(self, timeout: float = 1) -> MQTTErrorCode:
        """Sleep until a packet comes or a ping is due. Left alone, paho wakes every second to see whether one is."""
        ping_at = min(self._last_msg_out, self._last_bytes_received) + self.keepalive
        return super()._loop(max(ping_at - time.monotonic(), SHORTEST_SLEEP_SECONDS))
