"""MuJoCo's own viewer, following the robot."""

import threading
import warnings
from collections import deque

import glfw
import mujoco.viewer

from stoch_description.errors import StochError
from stoch_sim.simulation import Simulation
from stoch_sim.stage import Stage

KEYS = {
    glfw.KEY_UP: "up",
    glfw.KEY_DOWN: "down",
    glfw.KEY_LEFT: "left",
    glfw.KEY_RIGHT: "right",
    glfw.KEY_ENTER: "enter",
    glfw.KEY_BACKSPACE: "backspace",
}


class Window:
    """Draws on a thread of its own, and collects the keys pressed in it."""

    def __init__(self, simulation: Simulation) -> None:
        with warnings.catch_warnings(action="ignore"):
            if not glfw.init():
                raise StochError("cannot open a window on this display; run it headless")
        self._stage = Stage(simulation)
        self._keys: deque[int] = deque()
        before = set(threading.enumerate())
        self._viewer = mujoco.viewer.launch_passive(
            self._stage.model,
            self._stage.data,
            key_callback=self._keys.append,
            show_left_ui=False,
            show_right_ui=False,
        )
        self._threads = set(threading.enumerate()) - before
        self._stage.aim(self._viewer.cam)
        self._flags = self._viewer.opt.flags.copy()

    def show(self) -> bool:
        """Show the robot as it is now; return False once the window has been closed."""
        self._viewer.opt.flags = self._flags  # Our keys are also the viewer's own shortcuts.
        self._stage.update()
        self._viewer.sync(state_only=True)
        return bool(self._viewer.is_running())

    def take_keys(self) -> list[str]:
        """Return the keys pressed since the last call."""
        codes = [self._keys.popleft() for _ in range(len(self._keys))]
        return [KEYS.get(code) or chr(max(code, 0)).lower() for code in codes]

    def close(self) -> None:
        """Close the window. Python crashes if it exits while the viewer still draws."""
        self._viewer.close()
        for thread in self._threads:
            thread.join(timeout=5)
