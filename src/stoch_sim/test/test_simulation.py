import mujoco
import numpy as np
import pytest

from stoch_description.errors import StochError
from stoch_description.kinematics import Kinematics
from stoch_description.robot import Actuator, load_robot
from stoch_gait.signals import JointCommand
from stoch_sim.conditions import Conditions, Trial, Variation
from stoch_sim.plant import SimulatedPlant
from stoch_sim.pushes import Pushes
from stoch_sim.scorecard import Scorecard
from stoch_sim.simulation import Detail, Simulation
from stoch_sim.stage import Stage
from stoch_sim.terrain import Terrain


def standing(robot, *conditions, ticks=200, variation=None):
    n = len(conditions)
    simulation = Simulation(robot, Actuator.SERVO, n, [given.roughness for given in conditions])
    variations = [variation or Variation()] * n
    simulation.place(np.arange(n), robot.leg.stand, conditions, variations, np.full((n, 2), 0.3))
    pose = Kinematics(robot).pose(robot.leg.stand)
    simulation.effort = simulation.run(np.tile(pose, (n, ticks, 1, 1)))
    return simulation


def test_it_stands_on_its_feet_at_its_height(robot):
    simulation = standing(robot, Conditions())
    assert simulation.feet_touch.all()
    assert simulation.trunk.position[0, 2] == pytest.approx(robot.stand_height, abs=0.006)
    assert simulation.imu[0] == pytest.approx([0, 0, 0, 0, 0, 9.81], abs=0.1)


def test_a_payload_loads_the_motors_in_proportion(robot):
    simulation = standing(robot, Conditions(), Conditions(payload=4))
    hips = simulation.effort.torque[:, -1, :, 1].sum(axis=1)
    assert hips[1] / hips[0] == pytest.approx(2.1, abs=0.15)


def test_a_softer_servo_sags_further(robot):
    normal, soft = (
        standing(robot, Conditions(), variation=Variation(stiffness=k)) for k in (1, 0.5)
    )
    pose = Kinematics(robot).pose(robot.leg.stand)
    sags = [(pose - each.joints.position[0])[:, 1].mean() for each in (normal, soft)]
    assert sags[1] / sags[0] == pytest.approx(2, abs=0.15)


def test_it_slides_back_down_a_slope_only_if_friction_is_too_low(robot):
    simulation = standing(robot, Conditions(slope=15), Conditions(slope=15, friction=0.1))
    angle = np.radians(15)
    sliding = -9.81 * (np.sin(angle) - 0.1 * np.cos(angle))
    assert simulation.trunk.velocity[:, 0] == pytest.approx([0, sliding], abs=0.1)


def test_a_slope_is_shown_as_rising_ground_under_the_feet(robot):
    stage = Stage(standing(robot, Conditions(slope=15)))
    normal = stage.data.geom("ground").xmat.reshape(3, 3)[:, 2]
    assert normal == pytest.approx([-np.sin(np.radians(15)), 0, np.cos(np.radians(15))])
    assert stage.data.geom("fl_foot").xpos @ normal == pytest.approx(0.012, abs=0.003)


@pytest.mark.parametrize("x", [0.0, 2.9, 3.0, -47.0])
def test_bumps_are_where_the_terrain_says_however_far_the_robot_goes(robot, x):
    simulation = standing(robot, Conditions(roughness=0.01), Conditions(roughness=0.03), ticks=1)
    simulation.batch.qpos[:, :3] = (x, 0, 5)
    simulation.run(None)
    terrain = simulation.terrain
    corners = (np.round(x / terrain.cell) + np.arange(-9, 10)) * terrain.cell + 0.3 * terrain.period
    points = np.column_stack(
        [corners - 29 * terrain.cell, np.full(19, -0.2 * terrain.cell), np.ones(19)]
    )
    distance, geoms = simulation.batch.ray(points + 1e-7, (0, 0, -1))
    assert (geoms == mujoco.mj_name2id(simulation.model, mujoco.mjtObj.mjOBJ_GEOM, "tile")).all()
    heights = simulation.ground_height(np.array([points, points]))
    np.testing.assert_allclose(1 - distance, heights, atol=4e-4)
    assert heights.max(axis=1) == pytest.approx([0.01, 0.03], rel=0.25)


def test_each_seed_draws_bumps_that_are_there_from_the_start_as_mujoco_has_them(robot):
    trials = [
        Trial(Conditions(roughness=height), seed) for height in (0.03, 0.06) for seed in (0, 1)
    ]
    simulation = SimulatedPlant(robot, Actuator.SERVO, trials).simulation
    points = np.random.default_rng(0).uniform((0.5, 0.5, 1), (2, 2, 1), (200, 3))
    distance, _ = simulation.batch.ray(points, (0, 0, -1))
    heights = simulation.ground_height(np.tile(points, (4, 1, 1)))
    np.testing.assert_allclose(1 - distance, heights, atol=1e-4)
    assert heights.mean(axis=1) == pytest.approx([0.015, 0.015, 0.03, 0.03], rel=0.15)
    patterns = [*simulation.terrain.tiles, *Terrain(1).tiles]
    correlations = np.corrcoef(np.reshape(patterns, (3, -1)))
    assert np.abs(correlations - np.eye(3)).max() < 0.05


def test_pushes_last_a_fifth_of_a_second_every_three_to_five():
    pushes = Pushes([np.random.default_rng(0)])
    pushes.restart(0, 25)
    forces = np.array([pushes.advance(0.005)[0] for _ in range(20000)])
    sizes = np.linalg.norm(forces, axis=1)
    starts = np.flatnonzero(np.diff((sizes > 1).astype(int)) == 1)
    assert 3 <= np.diff(starts).min() * 0.005 < np.diff(starts).max() * 0.005 <= 5.01
    assert sizes[: starts[-1]].sum() * 0.005 == pytest.approx(25 * 0.2 * (len(starts) - 1))
    assert not forces[:, 2].any()
    assert np.linalg.norm(forces[starts + 1].mean(axis=0)) < 12


def test_the_scorecard_measures_from_the_starting_heading_and_stops_at_a_fall(robot):
    simulation = standing(robot, Conditions())
    simulation.batch.qpos[0, 3:7] = (np.sqrt(0.5), 0, 0, np.sqrt(0.5))
    card = Scorecard(simulation)
    simulation.batch.qpos[0, :2] += (-0.5, 2.0)
    card.update(simulation.effort)
    assert not card.score().fell
    simulation.batch.qpos[0, 3:7] = (0, 1, 0, 0)
    card.update(simulation.effort)
    simulation.batch.qpos[0, :2] += 9
    card.update(simulation.effort)
    assert card.score()[:4] == pytest.approx((True, 0.01, 2.0, 0.5))


def test_the_plants_sensors_have_the_stated_errors(robot):
    plant = SimulatedPlant(robot, Actuator.SERVO, [Trial(Conditions(), seed) for seed in range(8)])
    samples, truth = [], []
    for _ in range(400):
        plant.step()
        samples += plant.imu
        truth.append(plant.simulation.imu.copy())
    errors = np.array([np.hstack(sample[:2]) for sample in samples])
    errors -= np.reshape(truth, (200, 2, 8, 6)).mean(axis=1)
    gyro, force = errors[..., :3], errors[..., 3:]
    assert len(samples) == 200
    assert (gyro.std(axis=0).mean(), force.std(axis=0).mean()) == pytest.approx((0.003, 0.05), 0.1)
    assert 0.015 < np.abs(gyro.mean(axis=0)).max() < 0.022
    steps = plant.joints.position / robot.motor.resolution
    np.testing.assert_allclose(steps, np.round(steps), atol=1e-9)


def test_a_command_acts_in_the_tick_after_it_is_heard(robot):
    plant = SimulatedPlant(robot, Actuator.SERVO, [Trial(Conditions(), 0)])
    assert not plant.step().torque.any()
    plant.guard.hear(JointCommand(plant.joints.position + 0.04, np.zeros((1, 4, 3))))
    assert plant.step().torque.all()


def test_a_diverged_simulation_is_reported_and_leaves_no_log(robot, tmp_path):
    plant = SimulatedPlant(robot, Actuator.SERVO, [Trial(Conditions(), 4), Trial(Conditions(), 5)])
    plant.simulation.batch.qvel[1, 0] = 1e12
    with pytest.raises(StochError, match="diverged with seed 5"):
        plant.step()
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("file", [None, "kite.yaml", "big_stoch.yaml"])
def test_the_training_model_has_the_full_ones_mass_and_moves_like_it(workspace, file):
    robot = load_robot(file and workspace / "examples" / file)
    stand = Kinematics(robot).pose(robot.leg.stand)
    squat = np.sin(np.linspace(0, np.pi / 2, 76))[:, None, None] ** 2
    control = stand + 0.5 * squat * (Kinematics(robot).pose(robot.leg.sit) - stand)
    least = Detail(ticks_a_step=2, rods=False, links_collide=False, imu=False)
    full, quick = (Simulation(robot, Actuator.SERVO, 1, detail=d) for d in (Detail(), least))
    for simulation in (full, quick):
        simulation.place(np.arange(1), robot.leg.stand, [Conditions()], [Variation()], np.zeros(2))
        simulation.run(control[None])
        assert simulation.model.body_mass.sum() == pytest.approx(robot.mass)
    assert (quick.model.nv, quick.model.ngeom) == (full.model.nv - 4, full.model.ngeom - 8)
    assert quick.feet_touch.all()
    assert full.trunk.position[0, 2] < 0.95 * robot.stand_height
    np.testing.assert_allclose(
        quick.trunk.position, full.trunk.position, atol=robot.stand_height / 100
    )
    np.testing.assert_allclose(quick.joints.position, full.joints.position, atol=0.01)
