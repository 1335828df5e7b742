"""The browser view, in a real browser."""

import io
import re
import signal

import numpy as np
import psutil
import pytest
from PIL import Image
from playwright.sync_api import expect
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

from stoch_gait.nodes import topics

expect.set_options(timeout=60_000)


@pytest.fixture
def served(start, wait_for):
    def serve(*arguments):
        process = start("stoch", *arguments, "--view", "--port", 0)
        return process, re.search(r"http://\S+", wait_for(process.stderr, "in a browser"))[0]

    return serve


def click(page, name):
    page.get_by_role("button", name=name, exact=True).dispatch_event("click", timeout=60_000)


def orange_pixels(page):
    """Count the robot's, to the left of the panel."""
    pixels = np.array(Image.open(io.BytesIO(page.screenshot())), dtype=int)[:, :300]
    return ((pixels[..., 0] - pixels[..., 2] > 90) & (pixels[..., 1] > 60)).sum()


@pytest.mark.real_time
def test_the_page_shows_stops_and_drives_the_robot_until_it_is_closed(served, page, bench):
    process, address = served("sim")
    fetched = []
    page.on("request", lambda request: fetched.append(request.url))
    page.goto(address)
    expect(page.get_by_text("Mode: standing")).to_be_visible()
    expect(page.get_by_role("button", name="Push")).to_be_visible()
    expect(page.get_by_text("Forward speed")).to_be_attached()
    bench.until(lambda: orange_pixels(page) > 1500)
    assert all(url.startswith((address, "data:", "blob:")) for url in fetched)

    click(page, "Emergency stop")
    expect(page.get_by_text("supervisor: emergency stop")).to_be_visible()
    click(page, "Stand")
    expect(page.get_by_text("call clear_fault first")).to_be_attached()
    click(page, "Reset")
    expect(page.get_by_text("Mode: standing")).to_be_visible()

    commands, modes = bench.record(topics.CMD_VEL), bench.record(topics.MODE)
    page.get_by_role("button", name="Forward").hover()
    page.mouse.down()
    bench.until(lambda: commands and modes and modes[-1].source.startswith("walking"))
    assert max(command.linear.x for command in commands) == pytest.approx(0.26, abs=0.01)
    page.close()
    bench.until(lambda: commands[-1].linear.x == 0 and modes[-1].source.startswith("standing"))
    assert process.poll() is None


def test_a_replay_shows_the_walk_and_offers_no_way_to_drive(served, page, bag):
    page.goto(served("replay", bag, "--loop")[1])
    expect(page.get_by_text("Mode: walking, trot")).to_be_visible()
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    for name in ("Forward", "Stand", "Push"):
        expect(page.get_by_role("button", name=name)).to_be_hidden()


@pytest.mark.real_time
def test_only_local_pages_may_connect_and_the_helpers_are_not_vital(served, wait_for):
    process, address = served("sim", "--duration", 3)
    helpers = psutil.Process(process.pid).children()
    listening = [s for p in helpers for s in p.net_connections("tcp") if s.status == "LISTEN"]
    assert [s.laddr.ip for s in listening] == ["127.0.0.1"]
    with pytest.raises(InvalidStatus, match="403"):
        connect(address.replace("http", "ws"), origin="https://example.org", proxy=None)
    for helper in helpers:
        helper.send_signal(signal.SIGKILL)
    assert (len(helpers), process.wait()) == (2, 0)
    assert "3.000 s" in wait_for(process.stdout, "sim time")
