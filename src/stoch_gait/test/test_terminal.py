"""Keys through a pseudo-terminal, with the test as the terminal and its link."""

import os
import select
import tty

import pytest

from stoch_gait.terminal import LINK_TIMEOUT, STATUS_QUERY, STATUS_REPLY, KeyReader

UP = b"\x1b[A"


class Terminal:
    def __init__(self, master, slave):
        self.master = master
        self.slave = slave
        self.time = 0.0
        self.reader = KeyReader(slave, lambda: self.time)

    def send_bytes(self, data):
        os.write(self.master, data)
        assert select.select([self.slave], [], [], 30)[0]
        return self.reader.read_keys()

    def receive_queries(self, count):
        received = b""
        while len(received) < count * len(STATUS_QUERY):
            assert select.select([self.master], [], [], 30)[0]
            received += os.read(self.master, 4096)
        assert received == count * STATUS_QUERY

    def advance_time(self, step_count):
        """Poll `step_count` times, 0.25 s apart, and return the last result."""
        for _ in range(step_count):
            self.time += 0.25
            keys = self.reader.read_keys()
        return keys


@pytest.fixture
def terminal():
    master, slave = os.openpty()
    tty.setcbreak(slave)
    yield Terminal(master, slave)
    os.close(master)
    os.close(slave)


def test_keys_queued_in_a_stalled_link_only_stop_the_robot(terminal):
    terminal.receive_queries(1)
    assert terminal.send_bytes(STATUS_REPLY + UP) == ["up"]
    assert terminal.advance_time(3) == []
    assert terminal.advance_time(29) == [LINK_TIMEOUT]
    terminal.receive_queries(32)
    queued = UP + b"\n\x7fn x"
    assert terminal.send_bytes(queued + 32 * STATUS_REPLY + b",") == [" ", "x", ","]


def test_a_stall_of_the_input_alone_discards_the_old_keys(terminal):
    terminal.send_bytes(STATUS_REPLY)
    terminal.advance_time(32)
    assert terminal.send_bytes(8 * STATUS_REPLY + UP + 24 * STATUS_REPLY + b".") == ["."]


def test_a_terminal_that_never_answers_still_drives(terminal):
    assert terminal.advance_time(32) == []
    terminal.receive_queries(1)
    assert terminal.send_bytes(b"\x1b[1;5D\x1bOBN\n") == ["left", "down", "n", "enter"]


@pytest.mark.parametrize("index", range(1, len(STATUS_REPLY)))
def test_a_reply_split_across_reads_is_not_the_gait_key(terminal, index):
    assert terminal.send_bytes(STATUS_REPLY[:index]) == []
    assert terminal.send_bytes(STATUS_REPLY[index:]) == []
    assert terminal.advance_time(8) == [LINK_TIMEOUT]
