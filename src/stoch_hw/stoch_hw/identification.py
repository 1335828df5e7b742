"""Fitting the servo model to a recording of a robot on a stand, from commands and angles alone."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from scipy.optimize import least_squares

from stoch_description.arrays import Floats
from stoch_description.errors import StochError
from stoch_description.robot import MAX_DELAY, Actuator, Robot
from stoch_sim.simulation import Simulation
from stoch_sim.stand import Stand

WINDOW_TIME, LEAD_TIME = 0.6, 0.2
"""Each window is simulated from its first angles; errors count once the start is forgotten."""
MAX_WINDOWS = 48
PRECISION = 0.1
"""A parameter is given only if two standard errors are within this part of it."""
CORRELATED_TICKS = 10
"""Neighbouring errors are alike, so only one in so many counts as new evidence."""
SCALED = ("stiffness", "damping", "inertia")
DELAY_UNIT = 0.01
BOUNDS = ([-0.25, -2.5, -2.5, 0], [0.25, 2.5, 2.5, 0.99 * MAX_DELAY / DELAY_UNIT])
BASIS = np.array([[10, 0, 0, 0], [10, 1, 0, 0], [10, 0, 1, 0], [0, 0, 0, 1]])
"""From the fit's variables to the logarithms of `SCALED`, and the delay.

The errors change far less with the common scale than with the ratios. Unless the scale is a
variable of its own, in larger steps, the fit stalls in that valley and looks sure of itself.
"""


class Estimate(NamedTuple):
    """A parameter, and two standard errors of it."""

    value: float
    uncertainty: float
    determined: bool


class Identified(NamedTuple):
    """The fit. Errors are RMS radians, on windows that the fit never saw."""

    estimates: dict[str, Estimate]
    robot: Robot
    """The robot with those parameters that were determined."""
    error_before: float
    error_after: float


def windows(robot: Robot, ticks: Iterable[tuple[int, Floats, Floats]]) -> Floats:
    """Cut rows of (tick, angles, set-points from then on) into (windows, ticks, 2, 4, 3).

    Over a tick or two that the plant skipped, the set-points hold and the angles are NaN.
    """
    length, found, last = round(WINDOW_TIME * robot.rate), [], 0
    run: list[list[Floats]] = []
    for tick, *row in ticks:
        skipped, last = tick - last - 1, tick
        if run and 0 <= skipped <= 2:
            run += [[np.nan * row[0], run[-1][1]]] * skipped + [row]
        else:
            run = [row]
        if len(run) >= length:
            window, run = np.reshape(run[:length], (length, 2, 4, 3)), []
            if np.ptp(window[:, 1], axis=0).max() > 20 * robot.motor.resolution:
                found.append(window)
        if len(found) == MAX_WINDOWS:
            break
    if len(found) < 6:
        raise StochError(f"the recording has under {6 * WINDOW_TIME:g} s of unbroken motion")
    return np.array(found)


def identify(robot: Robot, data: Floats, progress: Callable[[], None] = lambda: None) -> Identified:
    """Fit two in three of the windows, and test on the rest."""
    held_out = np.arange(len(data)) % 3 == 2
    known = np.array([getattr(robot.motor, name) for name in SCALED])
    known = np.maximum(known, 1e-3 * robot.motor.stall_torque / robot.motor.no_load_speed)

    def values(x: Floats) -> dict[str, float]:
        figures = [*(known * np.exp((BASIS @ x)[:3])), x[3] * DELAY_UNIT]
        return dict(zip((*SCALED, "delay"), map(float, figures), strict=True))

    def errors(x: Floats) -> Floats:
        progress()
        return _errors(robot.updated({"motor": values(x)}, "the fit"), data[~held_out])

    # A delay looks much like more damping at first, so begin at the best of several.
    starts = [np.array([0, 0, 0, delay / DELAY_UNIT]) for delay in np.arange(0.002, 0.05, 0.008)]
    fit = least_squares(
        errors,
        min(starts, key=lambda x: np.abs(errors(x)).mean()),
        jac=lambda x: _jacobian(errors, x),
        bounds=BOUNDS,
        loss="soft_l1",
        f_scale=3 * robot.motor.resolution,
        xtol=1e-4,
        ftol=1e-5,
        max_nfev=40,
    )
    noise = max(np.std(fit.fun), robot.motor.resolution / 2)
    information = fit.jac.T @ fit.jac / (CORRELATED_TICKS * noise**2) + 1e-6 * np.eye(4)
    spread = 2 * np.sqrt(np.diag(BASIS @ np.linalg.inv(information) @ BASIS.T))
    estimates = {}
    for i, (name, value) in enumerate(values(fit.x).items()):
        uncertainty = float(spread[i] * (value if name in SCALED else DELAY_UNIT))
        allowed = PRECISION * (value if name in SCALED else max(value, DELAY_UNIT))
        at_bound = name in SCALED and bool(fit.active_mask[[0, i]].any())
        estimates[name] = Estimate(value, uncertainty, uncertainty <= allowed and not at_bound)
    kept = {name: float(f"{e.value:.3g}") for name, e in estimates.items() if e.determined}
    fitted = robot.updated({"motor": kept}, "the fit")
    before, after = (_errors(model, data[held_out]) for model in (robot, fitted))
    return Identified(estimates, fitted, *(float(np.sqrt(np.mean(e**2))) for e in (before, after)))


def _jacobian(errors: Callable[[Floats], Floats], x: Floats, step: float = 0.005) -> Floats:
    """Central, since a one-sided slope stalls in the valley; in steps past the solver's noise."""
    steps = np.clip(x + step * np.array([np.eye(len(x)), -np.eye(len(x))]), *BOUNDS)
    pairs = zip(*steps, strict=True)
    return np.column_stack([(errors(a) - errors(b)) / (a - b).sum() for a, b in pairs])


def _errors(robot: Robot, data: Floats) -> Floats:
    """Return simulated less measured angles."""
    angles, set_points = data[:, :, 0], data[:, :, 1]
    simulation = Simulation(robot, Actuator.SERVO, len(data))
    Stand(simulation).hold(angles[:, 0])
    errors = []
    for tick in range(data.shape[1] - 1):
        simulation.run(set_points[:, tick, None], Stand.support(simulation))
        errors.append(simulation.joints.position - angles[:, tick + 1])
    counted = np.array(errors[round(LEAD_TIME * robot.rate) :])
    counted = counted.reshape(-1, 12)[:, robot.joint_slots]
    return counted[np.isfinite(counted)]
