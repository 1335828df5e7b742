"""The robot behind the emulated devices."""

import numpy as np

from stoch_description.arrays import Floats
from stoch_description.robot import Actuator, Robot
from stoch_gait.posture import MOVE_TIME
from stoch_gait.rotations import to_body
from stoch_gait.signals import Odometry
from stoch_gait.supervisor import SETTLE_TIME
from stoch_hw.emulators.settings import Emulation, Fault, Trouble
from stoch_sim.conditions import Trial
from stoch_sim.plant import SimulatedPlant
from stoch_sim.pushes import Pushes
from stoch_sim.stand import Stand
from stoch_sim.world import Effort

JAMMED_DAMPING = 1e4


class Body:
    """Arrays have a value for each of the robot's `joint_names`."""

    def __init__(self, robot: Robot, emulation: Emulation, trial: Trial) -> None:
        scaled = {
            name: getattr(robot.motor, name) * getattr(emulation, name)
            for name in ("stiffness", "damping", "inertia")
        }
        motor = scaled | {"delay": robot.motor.delay + emulation.delay}
        self.robot = robot = robot.updated({"motor": motor}, "the emulator")
        self.simulation = SimulatedPlant(robot, Actuator.SERVO, [trial]).simulation
        self.stand = Stand(self.simulation) if emulation.on_stand else None
        self.held: Floats | None = None
        """The angles, (4, 3), at which hands hold the legs on the stand."""
        self.faults = list(emulation.faults)
        self.troubles: set[tuple[Trouble, str]] = set()
        self.ticks = self.powered_ticks = 0
        n = len(robot.joint_names)
        self.effort = Effort(*np.zeros((2, 1, 1, 4, 3)))
        self.torques: Floats = np.zeros(n)
        self.targets, self.stiffness = np.zeros((2, n))
        """`stiffness` is a factor; 0 is limp."""
        self._backlash, self._softness = emulation.backlash, np.ones(n)
        self._pushes = Pushes([np.random.default_rng(trial.seed)])
        self._pushes.restart(0, trial.conditions.push)
        self._dofs = [self.simulation.model.joint(name).dofadr[0] for name in robot.joint_names]
        self._imu = [self.simulation.imu[0].copy()] * robot.ticks_per_imu_sample
        self._sense()

    @property
    def imu(self) -> Floats:
        """The true gyro and accelerometer readings, (2, 3), averaged over a sample."""
        return np.mean(self._imu, axis=0).reshape(2, 3)

    def inject(self, kind: Trouble, lasts: float = 1e9, joint: str = "fl_hip") -> None:
        """Begin a fault with the next tick."""
        at = self.powered_ticks * self.robot.tick
        self.faults = [*self.faults, Fault(kind=kind, at=at, lasts=lasts, joint=joint)]

    def has(self, kind: Trouble) -> bool:
        """Whether this trouble is on, for any joint."""
        return any(trouble is kind for trouble, _ in self.troubles)

    def step(self) -> None:
        """Advance by one tick."""
        simulation, robot = self.simulation, self.robot
        self._follow_faults()
        self.powered_ticks += bool(self.powered_ticks or self.stiffness.any())
        self.ticks += 1
        if (self.stiffness != self._softness).any():
            self._softness = self.stiffness.copy()
            simulation.soften_servos(self._softness)
        set_points = np.zeros(12)
        set_points[robot.joint_slots] = self.targets
        simulation.suppress_creep(set_points.reshape(1, 4, 3) if self.stiffness.any() else None)
        play = np.clip(self.targets - self.angles, -self._backlash / 2, self._backlash / 2)
        control = np.zeros(12)
        control[robot.joint_slots] = np.where(self.stiffness, self.targets - play, self.angles)
        push: Floats | float = 0.0
        if self.stand:
            push = Stand.support(simulation)
        elif self.powered_ticks * robot.tick > MOVE_TIME + SETTLE_TIME:
            push = self._pushes.advance(robot.tick)
        # Until they are first powered, legs stay where they were put. Hanging free, a five-bar with
        # coaxial motors would straighten into its dead point.
        held = self.held
        if self.stand and held is None and not self.powered_ticks:
            held = simulation.joints.position[0]
        effort = simulation.run(control.reshape(1, 1, 4, 3) if self.stiffness.any() else None, push)
        if self.stand and held is not None:
            self.stand.hold(held[None])
        self.effort = effort
        self.torques = effort.torque.take(robot.joint_slots) * (self.stiffness > 0)
        self._imu = [*self._imu[1:], simulation.imu[0].copy()]
        self._sense()

    def truth(self) -> Odometry:
        """Return the trunk's motion at the last tick. Any thread may ask."""
        trunk, (position, orientation) = self._trunk, self._pose
        velocity = to_body(trunk.rotation, trunk.velocity)
        return Odometry(position[None], orientation[None], velocity, trunk.spin)

    def _sense(self) -> None:
        self.angles = self.simulation.joints.position.take(self.robot.joint_slots)
        if self.ticks % 2 == 0:
            self._trunk, self._pose = self.simulation.trunk, self.simulation.pose()

    def _follow_faults(self) -> None:
        now, before = (self.powered_ticks + 0.25) * self.robot.tick, self.troubles
        self.troubles = {(f.kind, f.joint) for f in self.faults if 0 <= now - f.at < f.lasts}
        if self.troubles == before:
            return
        jammed = [(Trouble.JAMMED, name) in self.troubles for name in self.robot.joint_names]
        damping = np.where(jammed, JAMMED_DAMPING, self.robot.motor.gear_damping)
        self.simulation.batch.expand("dof_damping")[0, self._dofs] = damping
        if any(kind is Trouble.KNOCKED_OVER for kind, _ in self.troubles - before):
            self.simulation.batch.qvel[0, 2:4] = (1.5, 9.0)
