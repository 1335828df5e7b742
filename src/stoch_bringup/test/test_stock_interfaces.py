"""What Nav2, teleop nodes and robot_localization expect of the graph."""

from pathlib import Path

import numpy as np
import pytest
import rclpy
from geometry_msgs.msg import Twist, TwistStamped, Vector3
from rclpy.context import Context

from stoch_bringup.bags.reader import Bag
from stoch_bringup.bags.record import decode
from stoch_gait.nodes import topics
from stoch_gait.nodes.messages import nanoseconds, read_imu, read_odometry
from stoch_gait.rotations import heading, matrix, roll_pitch, wrap

FORWARD = Twist(linear=Vector3(x=0.2))
COMMANDS = {Twist: FORWARD, TwistStamped: TwistStamped(twist=FORWARD)}


@pytest.fixture
def create_driver(bench):
    """Return a factory of nodes with a DDS participant each, as in other processes."""
    contexts = []

    def create():
        contexts.append(Context())
        contexts[-1].init([], initialize_logging=False)
        return rclpy.create_node("driver", context=contexts[-1])

    yield create
    for context in contexts:
        context.shutdown()


@pytest.mark.smoke
@pytest.mark.parametrize("stamped_cmd_vel", [False, True])
def test_cmd_vel_takes_either_type_and_shows_only_that_one(
    graph, bench, create_driver, stamped_cmd_vel
):
    run = graph(stamped_cmd_vel=stamped_cmd_vel, record="bag").reach("standing")
    for message_type in (TwistStamped, Twist, TwistStamped):
        driver = create_driver()
        publisher = driver.create_publisher(message_type, "cmd_vel", 10)
        expected_types = [f"geometry_msgs/msg/{message_type.__name__}"]

        def is_matched(driver=driver, publisher=publisher, expected_types=expected_types):
            types = dict(driver.get_topic_names_and_types())["/cmd_vel"]
            return types == expected_types and publisher.get_subscription_count() == 2

        bench.until(is_matched)
        while run.mode != "walking":
            publisher.publish(COMMANDS[message_type])
            run.run(0.1)
        driver.destroy_node()
        run.reach("standing")

    bench.remove("recorder")
    topic = topics.CMD_VEL_STAMPED if stamped_cmd_vel else topics.CMD_VEL
    records = [record for record in Bag(Path("bag")).records() if record.topic == "cmd_vel"]
    assert len(records) >= 3
    assert all(decode(topic, record.data) == COMMANDS[topic.type] for record in records)


def read_state(message):
    position, orientation, linear, angular = (part[0] for part in read_odometry(message))
    rotation = matrix(orientation)
    return [*position, *roll_pitch(rotation[2]), heading(rotation), *linear, *angular]


@pytest.mark.parametrize(
    ("policy", "cmd"), [("velocity", (0.4, 0, 0.2)), ("trajectory", (0.5, 0, 0))]
)
def test_odom_covariances_are_of_the_size_of_the_true_errors(graph, bench, policy, cmd):
    truth = bench.record(topics.GROUND_TRUTH)
    estimates = bench.record(topics.ODOM, lockstep=True)
    run = graph(policy=policy, cmd=cmd, seed=12).reach("walking")
    estimates.clear()
    run.run(8)
    true_states = {nanoseconds(message.header.stamp): read_state(message) for message in truth}
    ratios = []
    for message in estimates:
        if true_state := true_states.get(nanoseconds(message.header.stamp)):
            variances = [*message.pose.covariance[::7], *message.twist.covariance[::7]]
            ratios.append(wrap(np.subtract(read_state(message), true_state)) ** 2 / variances)
    assert len(ratios) > 1000
    rms_ratios = np.sqrt(np.mean(ratios, axis=0))
    assert rms_ratios.max() < 2
    assert rms_ratios[[2, 3, 4, *range(6, 12)]].min() > 0.2  # A drift can be zero by chance.
    assert estimates[-1].pose.covariance[0] > 4 * estimates[0].pose.covariance[0]


def test_imu_covariances_are_those_of_the_readings_at_rest(graph, bench):
    raw = bench.record(topics.IMU_RAW, lockstep=True)
    filtered = bench.record(topics.IMU)
    graph().reach("standing").run(3)
    gyro, accelerometer = np.var([read_imu(message) for message in filtered[-200:]], axis=0)[:, 0]
    assert filtered[-1].angular_velocity_covariance[::4] == pytest.approx(gyro, rel=0.5)
    assert filtered[-1].orientation_covariance[::4].min() > 0
    assert raw[-1].linear_acceleration_covariance[::4] == pytest.approx(accelerometer, rel=0.5)
    raw_gyro = np.mean([read_imu(message)[0, 0] ** 2 for message in raw[-200:]])
    assert raw_gyro / 4 < raw[-1].angular_velocity_covariance[0] < raw_gyro * 4
    assert raw[-1].orientation_covariance[0] == -1
