"""Asking the controller manager whether any controller commands the joints."""

from collections.abc import Callable
from typing import Any

from rclpy.task import Future

from stoch_gait.nodes.loop_node import LoopNode

SERVICE = "controller_manager/list_controllers"
POLL_PERIOD = 0.1
RESPONSE_TIMEOUT_POLLS = 20


class ControllerMonitor:
    """Polls, because the topic plugin goes on repeating a deactivated controller's last command."""

    def __init__(self, node: LoopNode, service_type: Any, on_idle: Callable[[], None]) -> None:
        """`on_idle` is called for each response in which no controller claims an interface."""
        self._client = node.create_client(service_type, SERVICE)
        self._request = service_type.Request()
        self._on_idle = on_idle
        self._response: Future | None = None
        self._poll_count = 0
        node.every(POLL_PERIOD, self._poll)

    def _poll(self) -> None:
        self._poll_count += 1
        if self._response and not self._response.done():
            if self._poll_count < RESPONSE_TIMEOUT_POLLS:
                return
            self._client.remove_pending_request(self._response)
            self._response = None
        if self._client.service_is_ready():
            self._poll_count = 0
            self._response = self._client.call_async(self._request)
            self._response.add_done_callback(self._check_response)

    def _check_response(self, response: Future) -> None:
        if not any(controller.claimed_interfaces for controller in response.result().controller):
            self._on_idle()
