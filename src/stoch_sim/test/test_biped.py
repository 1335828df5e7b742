import re

import mujoco
import numpy as np
import pytest

from stoch_description.biped import CASSIE_CLASS, load_biped
from stoch_description.biped_mjcf import biped_mjcf
from stoch_description.errors import StochError
from stoch_description.robot import STOCH2, load_robot
from stoch_gait.reference_gait import ReferenceGait, stride
from stoch_sim.biped_simulation import BipedSimulation
from stoch_sim.conditions import Conditions, Variation

GAIT = ReferenceGait()


@pytest.fixture(scope="module")
def biped():
    return load_biped()


def in_stride(biped, **conditions):
    """Return a simulation with a robot on each row of the reference's stride."""
    rows = stride(biped, GAIT)
    n = len(rows.angles)
    simulation, each = BipedSimulation(biped, rows, n), np.arange(n)
    simulation.place(
        each, each, [Conditions(**conditions)] * n, [Variation()] * n, np.zeros((n, 2))
    )
    return simulation, rows


def with_model(biped, tmp_path, edit):
    (tmp_path / "mine.xml").write_text(edit(biped_mjcf(biped)))
    return load_biped(model=tmp_path / "mine.xml")


def test_it_has_cassies_mass_motors_springs_and_loops(biped):
    model = mujoco.MjModel.from_xml_string(biped_mjcf(biped))
    assert model.body_mass.sum() == pytest.approx(biped.mass) == pytest.approx(33.3, abs=0.05)
    assert (model.nu, model.neq, model.nmesh) == (10, 4, 0)
    assert sorted(set(model.jnt_stiffness)) == [0, 1250, 1500]
    rods = [biped.achilles_rod.length, biped.plantar_rod.length] * 2
    np.testing.assert_allclose(model.tendon_length0, rods, atol=1e-6)


def test_the_reference_puts_level_feet_where_the_gait_says(biped):
    simulation, rows = in_stride(biped)
    ends = simulation._sole_ends() - simulation.trunk.position[:, None, None]
    stance = rows.phases < GAIT.duty
    np.testing.assert_allclose(ends[..., 0, 2], ends[..., 1, 2], atol=1e-4)
    np.testing.assert_allclose(simulation.trunk.position[:, 2], rows.height, atol=1e-3)
    assert simulation.foot_heights().max() == pytest.approx(GAIT.lift, abs=3e-3)
    slid = np.roll(ends, -1, axis=0) - ends + biped.tick * rows.trunk_velocity[:, None, None]
    assert np.abs(slid[stance & np.roll(stance, -1, axis=0)]).max() < 1e-3


def test_the_references_torques_are_those_of_virtual_work(biped):
    simulation, rows = in_stride(biped)
    row = len(rows.angles) // 4  # The left leg alone bears the weight.
    poses = simulation.batch.qpos[row] + np.zeros((2, 1))
    knee, data = simulation.model.joint("left-knee").qposadr[0], mujoco.MjData(simulation.model)
    poses[1, knee] += 1e-4
    poses[1, knee + 2] = simulation.batch.qpos[row, knee + 2] - 1e-4  # The tarsus follows it.
    heights = []
    for data.qpos in poses:
        mujoco.mj_kinematics(simulation.model, data)
        heights.append(data.body("left-foot").xpos[2])
    needed = -9.81 * biped.mass * (heights[1] - heights[0]) / 1e-4
    assert rows.torques[row, 0, 3] == pytest.approx(needed, rel=0.2)
    assert not rows.torques[row, 1].any()


def test_a_changed_robot_changes_the_model(biped):
    changes = {"payload": 5, "trunk": {"length": 0.4}, "springs": {"shin": 700}}
    changes["motors"] = {"knee": {"torque": 50}}
    (stock, _), (other, rows) = in_stride(biped), in_stride(biped.updated(changes, ""), payload=2)
    assert other.mass[0] == pytest.approx(stock.mass[0] + 7)
    assert other.batch.get_model(0).body_mass.sum() == pytest.approx(other.mass[0])
    assert other.batch.get_model(0).body("base_link").ipos[2] > 0.25
    assert other.model.joint("right-shin").stiffness == 700
    effort = other.run(rows.angles + 1, np.zeros(other.n))
    assert effort.torque[..., 3].max() == 50
    assert other.saturated(effort)[..., 3].any()


def test_set_points_wait_for_their_delay(biped):
    def torque(offset, delay):
        simulation, rows = in_stride(biped)
        return simulation.run(rows.angles + offset, np.full(simulation.n, delay)).torque

    change = np.abs(torque(0.2, 0.012) - torque(0.0, 0.012)).max(axis=(0, 2, 3))
    assert (change > 1e-9).tolist() == [False, False, True, True, True]


def test_a_users_model_keeps_its_step_and_loses_its_floor_and_root_joints(biped, tmp_path):
    def as_cassies(text):
        slides = "".join(f'<joint type="slide" axis="{a}"/>' for a in ("1 0 0", "0 1 0", "0 0 1"))
        text = re.sub(r"<freejoint.*?/>", slides + '<joint type="ball"/>', text)
        text = text.replace(
            "<worldbody>", '<worldbody><geom type="plane" size="1 1 1" pos="0 0 1"/>'
        )
        text = text.replace('ctrlrange="-45 45"', 'gear="50" ctrlrange="-0.5 0.5"')
        return text.replace("base_link", "pelvis").replace('"0.006"', '"0.0005"')

    (ours, rows), (theirs, _) = in_stride(biped), in_stride(with_model(biped, tmp_path, as_cassies))
    assert theirs.model.opt.timestep == 0.0005
    assert theirs.model.actuator("left-foot").forcerange[1] == 25
    for simulation in (ours, theirs):
        simulation.run(rows.angles, np.zeros(ours.n))
    np.testing.assert_allclose(theirs.trunk.position, ours.trunk.position, atol=3e-3)


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda text: text.replace("right-knee", "genou"), "lacks the joint 'right-knee'"),
        (lambda text: re.sub('<motor name="left-foot".*', "", text), "motor.*'left-foot'"),
        (lambda text: text[:500], "not an MJCF model"),
        (lambda text: text.replace('"0.006"', '"1e-9"'), "limit of 1000 steps"),
    ],
)
def test_a_model_that_will_not_do_is_refused_by_name(biped, tmp_path, edit, cause):
    with pytest.raises(StochError, match=rf"mine\.xml.*{cause}"):
        in_stride(with_model(biped, tmp_path, edit))


def test_a_robot_file_of_the_other_kind_is_named_as_such():
    with pytest.raises(StochError, match="describes a biped"):
        load_robot(CASSIE_CLASS)
    with pytest.raises(StochError, match="describes a quadruped"):
        load_biped(STOCH2)


def test_a_gait_that_the_legs_cannot_make_is_refused(biped):
    with pytest.raises(StochError, match="out of the legs' reach"):
        stride(biped, ReferenceGait(speed=3))
