"""The browser's controls, in a real browser, through a loopback proxy that stalls."""

import socket
import socketserver
import threading
import time
from contextlib import suppress
from functools import partial

import pytest
from rclpy.node import Node

from stoch_bringup.browser.controls import MAX_CLICK_AGE, SERVICES, Controls
from stoch_bringup.browser.server import HOST, Server
from stoch_gait.nodes import topics
from stoch_rl.policy import Policy


class StallingProxy(socketserver.ThreadingTCPServer):
    """Forwards each direction only while its event is set, and loses nothing."""

    daemon_threads = True

    def __init__(self, server_port):
        super().__init__((HOST, 0), None)
        self.server_port = server_port
        self.upstream = threading.Event()
        self.downstream = threading.Event()
        self.resume_forwarding()

    def resume_forwarding(self):
        self.upstream.set()
        self.downstream.set()

    def finish_request(self, request, client_address):
        with socket.create_connection((HOST, self.server_port)) as server:
            arguments = (request, server, self.upstream)
            threading.Thread(target=forward_bytes, args=arguments, daemon=True).start()
            forward_bytes(server, request, self.downstream)


def forward_bytes(source, destination, enabled):
    with suppress(OSError):
        destination.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        while data := source.recv(65536):
            enabled.wait()
            destination.sendall(data)
        destination.shutdown(socket.SHUT_WR)


@pytest.fixture
def server():
    server = Server(0)
    yield server
    server.stop()


@pytest.fixture
def proxy(server):
    with StallingProxy(server.get_port()) as proxy:
        threading.Thread(target=proxy.serve_forever, daemon=True).start()
        yield proxy
        proxy.resume_forwarding()
        proxy.shutdown()


def test_inputs_queued_in_a_stalled_connection_are_ignored(bench, robot, server, proxy, page):
    def spin_for(duration):
        deadline = time.monotonic() + duration
        bench.until(lambda: time.monotonic() > deadline)

    def click_button(name):
        page.get_by_role("button", name=SERVICES[name], exact=True).dispatch_event("click")
        spin_for(0.1)  # viser sends at most one input in 50 ms.

    def hold_forward():
        page.get_by_role("button", name="Forward").hover()
        page.mouse.down()

    calls = []
    notices = []
    node = bench.probe()
    supervisor = bench.add(Node("supervisor"))
    supervisor.failure = None
    supervisor.declare_parameter("gait", "trot")
    for name in SERVICES:
        node.offer(name, partial(calls.append, name))
    controls = Controls(node, server.gui, notices.append)
    controls.offer(Policy("velocity", robot).abilities)
    node.every(0.02, controls.update)
    node.every(0.1, controls.refresh)
    node.every(0.1, lambda: controls.show_gait(supervisor.get_parameter("gait").value))
    commands = bench.record(topics.CMD_VEL)
    page.goto(f"http://{HOST}:{proxy.server_address[1]}")
    bench.until(page.get_by_role("button", name="Forward").is_visible)

    for stalled in ([proxy.upstream, proxy.downstream], [proxy.upstream]):
        hold_forward()
        bench.until(lambda: commands and commands[-1].linear.x > 0)
        for direction in stalled:
            direction.clear()
        spin_for(1)
        bench.until(lambda: commands[-1].linear.x == 0)
        page.mouse.up()
        page.locator("input[value=trot]:visible").click()
        page.get_by_role("option", name="walk").click()
        for name in reversed(SERVICES):
            click_button(name)
        spin_for(MAX_CLICK_AGE)
        for received in (commands, calls, notices):
            received.clear()

        proxy.resume_forwarding()
        bench.until(lambda: "estop" in calls)
        bench.until(page.locator("input[value=trot]:visible").count)
        spin_for(0.5)
        assert (commands, calls) == ([], ["estop"])
        assert supervisor.get_parameter("gait").value == "trot"
        ignored = {notice.partition(": ignored")[0] for notice in notices if notice}
        assert ignored == {"drive", "gait", *SERVICES} - {"estop"}

    bench.until(lambda: "stand" in calls or click_button("stand"))
