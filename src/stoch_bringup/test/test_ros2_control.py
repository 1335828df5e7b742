"""ros2_control, both ways. The far end is a stand-in with upstream's topics, QoS and NaNs."""

import math
from concurrent.futures import Future
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import numpy as np
import pytest
from rclpy.qos import qos_profile_sensor_data, qos_profile_system_default
from sensor_msgs.msg import Imu, JointState
from std_msgs.msg import Float64MultiArray

from stoch_bringup.composed import create_node
from stoch_bringup.controllers import controller_nodes
from stoch_bringup.graph import sim_graph
from stoch_bringup.options import RobotOptions, SimOptions
from stoch_bringup.robot_graph import robot_graph
from stoch_bringup.rviz import Displays, display_nodes
from stoch_description.errors import StochError
from stoch_description.kinematics import Kinematics
from stoch_description.robot import JOINTS, Actuator
from stoch_gait.nodes import topics
from stoch_gait.nodes.loop_node import LoopNode
from stoch_gait.nodes.messages import write_vector
from stoch_gait.signals import JointCommand
from stoch_hw.nodes.controller_monitor import ControllerMonitor
from stoch_sim.conditions import Conditions, Trial
from stoch_sim.plant import SimulatedPlant


class TopicSystem:
    """JointStateTopicSystem as the URDF sets it up: it answers each state with its held command."""

    def __init__(self, node, description):
        block = ElementTree.fromstring(description).find("ros2_control")
        given = {param.get("name"): param.text for param in block.iter("param")}
        assert float(given["trigger_joint_command_threshold"]) < 0
        self.names = [joint.get("name") for joint in block.iter("joint")]
        self.command, self.silent = [math.nan] * len(self.names), False
        self._publisher = node.create_publisher(JointState, given["joint_commands_topic"], 1)
        states = given["joint_states_topic"]
        node.create_subscription(JointState, states, self._write, qos_profile_sensor_data)

    def _write(self, state):
        if not self.silent:
            self._publisher.publish(JointState(name=self.names, position=self.command))


def test_stock_controllers_drive_it_within_its_limits(graph, bench, robot):
    described = display_nodes(sim_graph(SimOptions(ros2_control=True)), Displays())[1].spec
    plugin = TopicSystem(bench.probe(), described.parameters["robot_description"])
    run, kinematics = graph(ros2_control=True).reach("standing"), Kinematics(robot)
    run.run(0.3)
    assert run.mode == "standing"

    crouch = kinematics.pose((0.02, -0.17)).ravel()
    plugin.command = crouch.tolist()
    run.run(1.6)
    assert run.commands[-1].position == pytest.approx(crouch, abs=1e-6)
    moves = np.diff([command.position for command in run.commands[-330:]], axis=0)
    assert np.abs(moves).max() * 200 < 1

    plugin.command = [0.0, 0.78, 0.5] * 4  # Each in range, but together they lock the five-bar.
    run.run(0.3)
    feet = kinematics.feet_in_plane(np.reshape(run.commands[-1].position, (4, 3)))
    assert np.abs(feet).max() <= 0.245 + 1e-9

    plugin.silent = True
    run.reach("standing")
    plugin.silent = False
    run.run(0.5)
    assert run.mode == "standing"  # The held command does not resume by itself.


def test_deactivating_the_controller_returns_it_to_standing(graph, bench, robot):
    described = display_nodes(sim_graph(SimOptions(ros2_control=True)), Displays())[1].spec
    plugin = TopicSystem(bench.probe(), described.parameters["robot_description"])
    run = graph(ros2_control=True).reach("standing")
    controller = SimpleNamespace(claimed_interfaces=["fl_hip/position"])
    response = Future()
    response.set_result(SimpleNamespace(controller=[controller]))
    port = bench.nodes["control_port"]
    # The wheels have no controller_manager_msgs, so the service client is a stand-in too.
    port.create_client = lambda service_type, name: SimpleNamespace(
        service_is_ready=lambda: True, call_async=lambda request: response
    )
    ControllerMonitor(port, SimpleNamespace(Request=object), port._disengage)
    plugin.command = Kinematics(robot).pose((0.02, -0.17)).ravel().tolist()
    run.reach("walking").run(1)
    assert run.mode == "walking"

    controller.claimed_interfaces = []
    run.reach("standing")
    controller.claimed_interfaces = ["fl_hip/position"]
    run.run(0.5)
    assert run.mode == "standing"  # Activating it again does not resume the held command.


def test_the_launch_gives_the_manager_settings_that_do_not_echo(robot):
    manager, *spawners = controller_nodes(sim_graph(SimOptions(ros2_control=True)))
    text = Path(manager.arguments[2]).read_text()
    assert '"use_local_topics": true' in text
    assert ["--inactive" in spawner.arguments for spawner in spawners] == [False, True]
    assert all(f'"{spawner.arguments[0]}"' in text for spawner in spawners)


class TheirRobot(LoopNode):
    """A forward command controller and two broadcasters, on a simulated robot."""

    def __init__(self, joints, interface):
        super().__init__("forward_controller")
        self.declare_parameters("", [("joints", joints), ("interface_name", interface)])
        actuator = Actuator.SERVO if interface == "position" else Actuator.IDEAL
        self.plant = SimulatedPlant(self.robot, actuator, [Trial(Conditions(), 0)])
        self._order, self.held, self.broken = [JOINTS.index(name) for name in joints], None, False
        qos = qos_profile_system_default
        self.create_subscription(Float64MultiArray, "~/commands", self._hear, qos)
        self._states = self.create_publisher(JointState, "/joint_states", qos)
        self._imu = self.create_publisher(Imu, "/imu_sensor_broadcaster/imu", qos)

    def _hear(self, message):
        assert len(message.data) == 12
        assert np.isfinite(message.data).all()
        self.held = np.array(message.data)[np.argsort(self._order)].reshape(1, 4, 3)

    def update(self):
        command = None if self.held is None else JointCommand(self.held, self.held)
        self.plant.guard.apply = lambda joints: command  # Their hardware has no guard of ours.
        self.plant.step()
        self.ticks += 1
        angles = self.plant.joints.position.ravel()[::-1] * (math.nan if self.broken else 1)
        unknown = [math.nan] * 12
        state = JointState(name=JOINTS[::-1], position=angles, velocity=unknown, effort=unknown)
        self.codec.stamp(state.header.stamp, self.ticks)
        self._states.publish(state)
        for sample in self.plant.imu:
            message = Imu()
            write_vector(message.angular_velocity, sample.gyro[0])
            write_vector(message.linear_acceleration, sample.accelerometer[0])
            self._imu.publish(message)


def bridged(bench, joints, interface):
    """The graph in lockstep, with their robot updated once for each of our ticks."""
    theirs = bench.add(TheirRobot(joints, interface))
    states = topics.JOINT_STATES._replace(name="/ours/joint_states")
    heard = bench.probe(lockstep=True).subscribe(states, lambda message: theirs.update())
    options = RobotOptions(
        controller="/forward_controller", stand=True, cmd=(0.3, 0, 0), duration=60
    )
    for spec in robot_graph(options).nodes[1:-1]:
        node = bench.add(
            create_node(spec._replace(parameters=spec.parameters | {"lockstep": True}), "ours")
        )
    starter = theirs.every(0.05, lambda: heard.get_publisher_count() and theirs.update())
    bench.until(lambda: node.ticks)
    starter.cancel()
    return theirs, node


@pytest.mark.parametrize("interface", ["position", "effort"])
def test_it_walks_someone_elses_hardware_in_their_joint_order(bench, interface):
    theirs, bridge = bridged(bench, [*JOINTS[5:], *JOINTS[:5]], interface)
    bench.until(lambda: bridge.ticks > 4.75 * 200)
    assert theirs.plant.simulation.trunk.position[0] == pytest.approx((0.5, 0, 0.24), abs=0.2)

    theirs.broken = True
    broken_tick = bridge.ticks
    bench.until(lambda: bridge.guard.is_limp)
    # Without feedback a torque cannot be computed, but a position can still be lowered.
    assert bridge.ticks - broken_tick == pytest.approx(12 if interface == "effort" else 262, abs=8)
    assert bridge.guard.cause == "/joint_states is silent, or holds NaN"
    end = bridge.ticks + 5
    bench.until(lambda: bridge.ticks > end)
    assert theirs.held.any() == (interface == "position")


def test_a_controller_with_other_joints_is_refused(bench):
    with pytest.raises(StochError, match=r"has the joints .* it must have"):
        bridged(bench, list(JOINTS[1:]), "position")


def test_the_bridge_does_not_share_their_joint_states(bench):
    spec = robot_graph(RobotOptions(controller="/forward_controller")).nodes[-1]
    with pytest.raises(StochError, match="use a namespace"):
        create_node(spec)
