"""The steps in which every servo is limp: ids, signs, zero offsets and the IMU's mounting."""

from statistics import median

import numpy as np

from stoch_description.arrays import Floats
from stoch_description.errors import StochError
from stoch_description.kinematics import Kinematics
from stoch_description.robot import JOINTS, LEGS, Robot
from stoch_gait.rotations import heading, roll_pitch
from stoch_gait.tally import G
from stoch_hw import ics
from stoch_hw.bno055 import RATE, Bno055
from stoch_hw.calibration.operator import Operator
from stoch_hw.hardware_file import Servo
from stoch_hw.servo_bus import ServoBus

TURN, LEAST_TURN = np.radians(20), np.radians(8)
NOSE_UP = np.radians(30)
TRIES = 3
SIDES = {"fl": "front left", "fr": "front right", "bl": "back left", "br": "back right"}
MOVES = {
    "abduction": "Swing the whole {} leg towards the robot's left",
    "hip": "Turn the {} upper link anticlockwise, as seen from the robot's right,",
    "knee": "Turn the {} knee crank anticlockwise, as seen from the robot's right,",
}
COMPASS = (
    *("forward", "forward and up", "up", "back and up"),
    *("back", "back and down", "down", "forward and down"),
)


def find_servos(
    robot: Robot, bus: ServoBus, ids: list[int], operator: Operator
) -> dict[str, Servo]:
    """Return each joint's servo."""
    if len(ids) != len(robot.joint_names):
        raise StochError(
            f"{len(ids)} servos answer (ids {', '.join(map(str, ids))}), but the robot has"
            f" {len(robot.joint_names)}; two with the same id are not heard"
        )
    pose = Kinematics(robot).pose(robot.leg.sit)
    _angles(bus, ids)  # From here on they are limp.
    operator.pose("Bend each leg to about the middle of its range.", pose)
    free, found = list(ids), {}
    for joint in robot.joint_names:
        found[joint] = _find_one(bus, free, operator, joint, pose)
        free.remove(found[joint][0])

    reference, how = reference_pose(robot)
    servos = {}
    for leg in LEGS:
        operator.pose(
            f"Hold the {SIDES[leg]} leg {how}. Use a set square.", np.tile(reference, (4, 1))
        )
        for joint in (name for name in robot.joint_names if name.startswith(leg)):
            servo, sign = found[joint]
            offset = reference[JOINTS.index(joint) % 3] - sign * _angles(bus, [servo])[0]
            _check_travel(robot, joint, offset)
            servos[joint] = Servo.parse(
                {"id": servo, "sign": sign, "offset": round(offset, 4)}, joint
            )
    return servos


def reference_pose(robot: Robot) -> tuple[Floats, str]:
    """Return the pose of a leg nearest to standing that a set square can check, and its words."""
    zeros = np.array([robot.leg.hip_zero, robot.leg.knee_zero])
    eighths = np.round((zeros + Kinematics(robot).pose(robot.leg.stand)[0, 1:]) / (np.pi / 4))
    upper, crank = (COMPASS[int(n) % 8] + (" at 45°" if n % 2 else "") for n in eighths)
    how = f"square to the trunk, its upper link pointing {upper} and its crank {crank}"
    return np.array([0.0, *(eighths * np.pi / 4 - zeros)]), how


def find_mounting(robot: Robot, imu: Bno055, operator: Operator) -> tuple[float, float, float]:
    """Return the IMU's roll, pitch and yaw, from gravity in two poses of the trunk."""
    pose = Kinematics(robot).pose(robot.leg.stand)
    operator.pose("Set the trunk level both ways, with a spirit level, and let it rest.", pose)
    z = _up(imu, operator)
    for _ in range(TRIES):
        operator.pose("Raise the nose by about 30°, without rolling. Keep it still.", pose, NOSE_UP)
        up = _up(imu, operator)
        x = up - z * (up @ z)
        if np.linalg.norm(x) > np.sin(NOSE_UP / 2):
            x /= np.linalg.norm(x)
            rotation = np.array([x, np.cross(z, x), z])
            roll, pitch = roll_pitch(rotation[2])
            # From the y and z axes too, since x alone says nothing of an IMU that stands on end.
            level = rotation @ np.array([0, np.cos(roll), -np.sin(roll)])
            yaw = heading(np.column_stack([np.cross(level, (0, 0, 1))] * 3))
            return round(float(roll), 4), round(float(pitch), 4), round(float(yaw), 4)
    raise StochError("the IMU did not see the nose rise")


def _find_one(
    bus: ServoBus, free: list[int], operator: Operator, joint: str, pose: Floats
) -> tuple[int, int]:
    """Return the id and sign of the one servo, among the `free`, that turns with a joint."""
    leg, kind = joint.split("_")
    text = f"{MOVES[kind].format(SIDES[leg])} by about 20°, and hold it there."
    for _ in range(TRIES):
        before = _angles(bus, free)
        turned_pose = pose + TURN * (np.arange(12) == JOINTS.index(joint)).reshape(4, 3)
        operator.pose(text, turned_pose)
        turned = _angles(bus, free) - before
        *others, most = np.sort(np.abs(turned))
        if most > LEAST_TURN and most > 2 * max(others, default=0):
            i = int(np.abs(turned).argmax())
            return free[i], int(np.sign(turned[i]))
        what = "No servo" if most <= LEAST_TURN else "More than one servo"
        operator.pose(f"{what} turned. Put it back, to try again.", pose)
    raise StochError(f"could not tell which servo turns with {joint}")


def _check_travel(robot: Robot, joint: str, offset: float) -> None:
    travel = (ics.HIGHEST - ics.CENTRE) * ics.RADIANS_PER_COUNT
    if np.abs(robot.joint_limits[:, JOINTS.index(joint) % 3] - offset).max() > travel:
        raise StochError(f"the servo of {joint} cannot reach the joint's range; refit its horn")


def _angles(bus: ServoBus, ids: list[int]) -> Floats:
    """Return limp servos' own angles. The median of several passes over a misreading."""
    rounds = [[bus.insist(ics.move(i, ics.LIMP, bus.baud)) for i in ids] for _ in range(7)]
    counts = []
    for servo, readings in zip(ids, zip(*rounds, strict=True), strict=True):
        if None in readings:
            raise StochError(f"servo {servo} has stopped answering")
        counts.append(median(readings[2:]))
    return (np.array(counts) - ics.CENTRE) * ics.RADIANS_PER_COUNT


def _up(imu: Bno055, operator: Operator) -> Floats:
    forces = []
    for _ in range(RATE // 2):
        operator.wait(1 / RATE)
        if (reading := imu.motion()) is not None:
            forces.append(reading[1])
    force = np.median(forces, axis=0) if forces else np.zeros(3)
    if abs(np.linalg.norm(force) - G) > 0.1 * G:
        raise StochError(f"at rest the IMU reads {np.linalg.norm(force):.1f} m/s², not gravity")
    return force / np.linalg.norm(force)
