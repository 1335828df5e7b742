"""rviz2 itself is not run: these check what it would be given."""

import mujoco
import numpy as np
import pytest
from ruamel.yaml import YAML

from stoch_bringup.composed import create_node
from stoch_bringup.graph import sim_graph
from stoch_bringup.nodes.display import ALL_JOINTS, FOOT_PATHS, build_transforms
from stoch_bringup.options import SimOptions
from stoch_bringup.rviz import SETUP, Displays, display_nodes
from stoch_description.frames import Frames
from stoch_description.links import link_tree
from stoch_description.urdf import urdf
from stoch_gait.nodes import topics
from stoch_gait.rotations import matrix
from stoch_rl.closed_loop import ClosedLoop
from stoch_rl.policy import Policy
from stoch_sim.conditions import Conditions, Trial
from stoch_sim.stage import Stage


def test_the_urdfs_links_and_the_frames_are_where_mujocos_are_while_walking(robot):
    spec = mujoco.MjSpec.from_string(urdf(robot))
    spec.compiler.fusestatic = False
    parsed = mujoco.MjData(spec.compile())
    loop = ClosedLoop(robot, Policy("velocity", robot), [Trial(Conditions(), 0)])
    frames, stage = Frames(robot), Stage(loop.plant.simulation)
    loop.stand_up()
    for _ in range(300):
        loop.tick(np.array([0.4, 0.1, 0.5]))
        stage.update()
        angles, base = loop.plant.joints.position[0], stage.data.body("base_link")
        for joint, angle in frames.joints(angles).items():
            parsed.joint(joint).qpos = angle
        mujoco.mj_kinematics(parsed.model, parsed)
        for link in link_tree(robot):
            true = (stage.data.body(link.name).xipos - base.xpos) @ base.xmat.reshape(3, 3)
            assert np.linalg.norm(parsed.body(link.name).xipos - true) < 0.001
    for name, parent, position, orientation in frames.moving(angles) + frames.fixed:
        child, above = parsed.body(name), parsed.body(parent)
        turn = above.xmat.reshape(3, 3)
        assert above.xpos + turn @ position == pytest.approx(child.xpos, abs=1e-7)
        assert (turn @ matrix(np.array(orientation))).ravel() == pytest.approx(child.xmat, abs=1e-7)


def test_the_display_node_gives_the_set_up_its_topics(graph, bench, robot):
    display, publisher, rviz = display_nodes(sim_graph(SimOptions()), Displays(rviz=True))
    assert (publisher.remappings, rviz.arguments) == (
        (("joint_states", ALL_JOINTS.name),),
        ("-d", str(SETUP)),
    )
    assert not any(node.spec.vital for node in (display, publisher, rviz))
    bench.add(create_node(display.spec))
    joints, paths, odom = (bench.record(topic) for topic in (ALL_JOINTS, FOOT_PATHS, topics.ODOM))
    run = graph(cmd=(0.3, 0, 0)).reach("walking")
    run.run(1.5)

    hinges = [link.joint.name for link in link_tree(robot) if link.joint]
    assert sorted(joints[-1].name) == sorted(hinges)
    assert len({(m.header.stamp.sec, m.header.stamp.nanosec) for m in joints}) == len(joints)
    lines = {(marker.ns, marker.id): marker.points for marker in paths[-1].markers}
    assert len(lines) == 8
    for kind in ("desired", "actual"):
        assert 0.04 < np.ptp([point.x for point in lines[kind, 0]]) < 0.15
    transform, footprint = build_transforms(odom[-1], odom_tf=True)
    assert build_transforms(odom[-1], odom_tf=False) == [footprint]
    assert (footprint.header.frame_id, footprint.child_frame_id) == ("base_link", "base_footprint")
    assert (transform.header, transform.child_frame_id) == (odom[-1].header, "base_link")
    assert transform.transform.rotation == odom[-1].pose.pose.orientation

    manager = YAML().load(SETUP)["Visualization Manager"]
    assert manager["Global Options"]["Fixed Frame"] == odom[-1].header.frame_id
    wanted = [shown["Topic"] for shown in manager["Displays"] if "Topic" in shown]
    assert len(wanted) == 2
    for topic in wanted:
        (offer,) = bench.probe().get_publishers_info_by_topic(f"/{topic['Value']}")
        assert offer.qos_profile.reliability.name == "RELIABLE"
        assert topic["Durability Policy"] == "Volatile"
