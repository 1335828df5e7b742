from contextlib import ExitStack

import pytest

from stoch_hw.emulators.devices import Devices
from stoch_hw.emulators.ports import emulated_hardware
from stoch_hw.emulators.settings import Emulation
from stoch_sim.conditions import Conditions, Trial


@pytest.fixture
def hardware():
    return emulated_hardware()


@pytest.fixture
def emulate(robot, hardware):
    """Put devices on the ports of `hardware`, in lockstep unless asked otherwise."""
    with ExitStack() as stack:

        def start(lockstep=True, **settings):
            trial = Trial(Conditions(), seed=0)
            return stack.enter_context(
                Devices(robot, hardware, Emulation(**settings), trial, lockstep)
            )

        yield start
