"""Simulated robots as the controller meets them: noisy sensors in, delayed commands out."""

from collections.abc import Sequence

import numpy as np

from stoch_description.robot import Actuator, Robot
from stoch_gait.guard import Guard
from stoch_gait.signals import ImuSample, Joints
from stoch_gait.tally import G
from stoch_sim.conditions import Trial, Variation
from stoch_sim.noise import Noise
from stoch_sim.pushes import Pushes
from stoch_sim.simulation import Simulation
from stoch_sim.world import Effort

COLLAPSE_TIME = 1.5
"""Seconds that the limp robot is given to come to rest before the first tick."""


class SimulatedPlant:
    """One robot for each trial, lying limp on the ground.

    On each tick: read `joints` and `imu`, call `step`, and give the answer to `guard.hear`. The
    guard applies it in the next `step`, one tick late, as a servo bus does.
    """

    def __init__(self, robot: Robot, actuator: Actuator, trials: Sequence[Trial]) -> None:
        self._robot, self._trials = robot, trials
        roughnesses = [trial.conditions.roughness for trial in trials]
        rolling = any(trial.conditions.rolling_friction for trial in trials)
        seeds = [trial.seed for trial in trials]
        self.simulation = Simulation(
            robot, actuator, len(trials), roughnesses, rolling, seeds=seeds
        )
        sources, pushes = zip(*(trial.generators() for trial in trials), strict=True)
        self._noise, self._pushes = Noise(sources, (6,)), Pushes(pushes)
        self._shifts = np.array([source.uniform(size=2) for source in sources])
        bias = robot.imu.gyro_bias
        self._gyro_bias = np.array([source.uniform(-bias, bias, 3) for source in sources])
        self._noise_scale = np.repeat([robot.imu.gyro_noise, robot.imu.accelerometer_noise], 3)
        self._ticks = 0
        self.reset()

    def reset(self) -> None:
        """Lay the robots down at the origin again."""
        simulation, n = self.simulation, len(self._trials)
        conditions = [trial.conditions for trial in self._trials]
        sit = self._robot.leg.sit
        simulation.place(np.arange(n), sit, conditions, [Variation()] * n, self._shifts)
        simulation.lay_down()
        for i, given in enumerate(conditions):
            self._pushes.restart(i, given.push)
        for _ in range(round(COLLAPSE_TIME * self._robot.rate)):
            simulation.run(None)
        self.guard = Guard(self._robot)
        self.joints = Joints(self._read_angles(), np.zeros((n, 4, 3)))
        self._imu_sum = simulation.imu * self._robot.ticks_per_imu_sample
        self._ticks = 0
        self._read_imu()

    def step(self, pushed: bool = False) -> Effort:
        """Advance by one tick. Pushes come only in ticks that are `pushed`."""
        simulation, robot = self.simulation, self._robot
        command = self.guard.apply(self.joints)
        simulation.suppress_creep(self.guard.set_points)
        servo = simulation.actuator is Actuator.SERVO
        control = command and (command.position if servo else command.effort)[:, None]
        effort = simulation.run(control, self._pushes.advance(robot.tick) if pushed else 0.0)
        simulation.check(self._trials)
        # A servo reports only its angle.
        angles = self._read_angles()
        self.joints = Joints(angles, (angles - self.joints.position) * robot.rate)
        self._ticks += 1
        self._imu_sum += simulation.imu
        self._read_imu()
        return effort

    def shove(self) -> None:
        """Push each robot now: as hard as its conditions say, or else with half its weight."""
        for i, trial in enumerate(self._trials):
            self._pushes.begin(i, trial.conditions.push or G * self._robot.mass / 2)

    def _read_angles(self) -> np.ndarray:
        step = self._robot.motor.resolution
        return np.round(self.simulation.joints.position / step) * step

    def _read_imu(self) -> None:
        """Set `imu` to a new sample, the mean over its period, or to none between samples."""
        period = self._robot.ticks_per_imu_sample
        self.imu: list[ImuSample] = []
        if self._ticks % period:
            return
        reading = self._imu_sum / period + self._noise.draw() * self._noise_scale
        gyro, force = reading[:, :3] + self._gyro_bias, reading[:, 3:].copy()
        self.imu = [ImuSample(gyro, force, period / self._robot.rate)]
        self._imu_sum = np.zeros_like(reading)
