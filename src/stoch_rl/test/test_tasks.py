import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from stable_baselines3.common.env_checker import check_env as sb3_check_env

from stoch_description.errors import StochError
from stoch_description.robot import Actuator
from stoch_gait.signals import DELAY
from stoch_gait.trot import PUBLISHED_ACTION
from stoch_rl.closed_loop import ClosedLoop
from stoch_rl.planners.velocity import ACTION_MIRROR
from stoch_rl.policy import Policy
from stoch_rl.tasks.catalogue import make_task, settings_for
from stoch_rl.tasks.environment import StochEnv
from stoch_rl.tasks.quadruped_rig import FULL_MODEL
from stoch_rl.tasks.randomisation import Randomisation
from stoch_rl.tasks.trajectory import energy, imitation
from stoch_rl.training.vector_env import BatchEnv
from stoch_sim.conditions import Conditions, Trial
from stoch_sim.world import Effort


def plain(task, robot, config="default", **changes):
    settings = settings_for(task, robot, config, changes)
    return settings.model_copy(update={"randomisation": Randomisation()})


@pytest.mark.parametrize("task", ["trajectory", "velocity"])
def test_the_environment_passes_both_checkers(task):
    check_env(StochEnv(task), skip_render_check=True)
    sb3_check_env(StochEnv(task))


def test_the_paper_preset_is_table_2(robot):
    paper = settings_for("trajectory", robot, "paper")
    reward, learner = paper.reward, paper.learner
    assert (reward.fall, reward.energy, reward.distance) == (0, 0.05, 1)
    assert (reward.imitation, reward.sharpness, reward.offset, reward.heading) == (2, 2, 0, 0)
    assert (learner.gamma, learner.learning_rate, learner.hidden) == (0.99, 2.5e-4, (64, 64))
    assert (learner.n_steps, learner.n_envs, paper.steps) == (128, 6, 10**6)


def test_equations_7_and_8():
    effort = Effort(np.full((1, 50, 4, 3), 2.0), np.tile([3.0, -3.0, 0.0], (1, 50, 4, 1)))
    assert energy(effort, 0.25) == pytest.approx(4 * 6 * 0.25)
    feet = np.full((50, 1, 2), 0.03 + 0.04j)
    assert imitation(feet, np.zeros_like(feet), 2) == pytest.approx(np.exp(-2 * 100 * 0.05**2))


def test_the_published_gait_is_near_the_reference_loop_and_is_paid_for_distance(robot):
    env = StochEnv(plain("trajectory", robot, "paper", actuator="servo"))
    env.reset(seed=0)
    infos = [env.step(PUBLISHED_ACTION)[4] for _ in range(8)]
    walked = env.task.rig.trunk.position[0, 0]
    assert sum(info["distance"] for info in infos) == pytest.approx(walked)
    assert walked > 0.3
    assert min(info["imitation"] for info in infos[1:]) > 2 * 0.3


def test_the_batch_is_the_single_environment_many_times(robot):
    settings = plain("trajectory", robot, start_off_line=0)
    batch, single = BatchEnv(make_task(robot, settings, 3)), StochEnv(settings)
    batch.reset()
    single.reset()
    for actions in np.random.default_rng(0).uniform(-0.3, 0.3, (4, 3, 8)):
        seen, rewards, _, _ = batch.step(actions)
        observation, reward, *_ = single.step(actions[1])
        np.testing.assert_allclose(seen[1], observation, atol=1e-6)
        assert rewards[1] == pytest.approx(reward, abs=1e-6)


@pytest.mark.parametrize("actuator", Actuator)
def test_training_drives_the_motors_as_the_graph_does(robot, actuator):
    """From one state, one action must move the robot alike in the rig and in the closed loop."""
    policy = Policy("published", robot)
    # Only the loop quantises readings and stiffens friction, which can shift a foot's landing.
    robot = robot.updated({"motor": {"resolution": 1e-9}}, "test")
    loop = ClosedLoop(robot, policy, [Trial(Conditions(), 0)], actuator)
    loop.simulation.suppress_creep = lambda set_points: None
    loop.stand_up()
    task = make_task(robot, plain("trajectory", robot, "paper", actuator=actuator), 1)
    task.reset()
    task.rig.simulation.batch.state[:] = loop.plant.simulation.batch.state
    task.rig._measured = loop.plant.joints
    graph = []
    loop.watchers.append(lambda effort: graph.append(effort.rate[0, 0]))
    for _ in range(50):
        loop.tick(np.array([0.5, 0, 0]))
    rig = task.rig.play(task.planner.plan(PUBLISHED_ACTION[None], task.senses)).effort.rate[0]
    errors = [
        np.abs(np.roll(rig, late, axis=0) - graph)[DELAY + 2 : -2].mean() for late in (-1, 0, 1)
    ]
    assert errors[1] < 0.4 * min(errors[0], errors[2])


def test_a_fall_and_a_divergence_each_end_only_their_own_episode(robot):
    env = BatchEnv(make_task(robot, plain("trajectory", robot), 3))
    env.reset()
    env.task.rig.simulation.batch.qpos[1, 3:7] = (0, 1, 0, 0)
    env.task.rig.simulation.batch.qvel[2, 0] = 1e12
    seen, rewards, done, infos = env.step(np.zeros((3, 8)))
    assert done.tolist() == [False, True, True]
    assert not infos[1]["TimeLimit.truncated"]
    assert (rewards[2], env.task.divergences) == (-6, 1)
    assert np.isfinite(seen).all()
    assert not env.step(np.zeros((3, 8)))[2].any()


def test_time_outs_fall_between_rollouts_and_an_episode_is_never_longer(robot):
    settings = plain("velocity", robot, episode_time=1, learner={"n_steps": 5})
    env, lengths = BatchEnv(make_task(robot, settings, 7)), []
    env.reset()
    for step in range(1, 111):
        _, _, done, infos = env.step(np.zeros((7, 13)))
        assert step % 5 == 0 or not done.any()
        lengths += [info["episode"]["l"] for info in infos if info]
    assert len(set(lengths[:7])) == 7
    assert max(lengths) == min(lengths[7:]) == 50


def test_the_mirrors_are_those_of_the_physics(robot):
    """Two robots given mirrored commands and actions see mirrored observations."""
    gaits = {"trot": {"offsets": (0, 0, 0.5, 0.5)}}  # Its own mirror image.
    task = make_task(robot, plain("velocity", robot, planner={"gaits": gaits}, command_time=1e9), 2)
    task.reset()
    task.rig.simulation.batch.qpos[:, 2] -= 1e-4  # Or rounding decides which feet touch.
    task.gait[:] = 0
    task.planner.restart(slice(None), task.senses)
    task._wanted[:] = [(0.2, 0.1, 0.5), (0.2, -0.1, -0.5)]
    for action in np.random.default_rng(0).uniform(-0.3, 0.3, (15, 13)):
        task.step(np.array([action, ACTION_MIRROR.sign * action[ACTION_MIRROR.source]]))
    (left, right), (source, sign) = task.observe(), task.mirrors[0]
    assert np.abs(left - right).max() > 0.5
    np.testing.assert_allclose(right, sign * left[source], atol=2e-3)


def test_the_curriculum_scales_the_disturbances(robot):
    given, rng = settings_for("velocity", robot).randomisation, np.random.default_rng(0)
    for steps, level in ((0, given.start_difficulty), (10**9, 1)):
        worlds = [given.draw(rng, given.difficulty(steps), 0.8)[0] for _ in range(500)]
        for name in ("slope", "push", "payload"):
            most = max(getattr(world, name) for world in worlds)
            assert most == pytest.approx(level * getattr(given, name).most, rel=0.05)


def test_a_settings_file_changes_only_what_it_names(robot, tmp_path):
    path = tmp_path / "mine.yaml"
    path.write_bytes(b"\xef\xbb\xbfSteps: 1e5\r\nlearner:\r\n  Learning-Rate: 1e-3\r\n")
    expected = settings_for(
        "velocity", robot, changes={"steps": 100000, "learner": {"learning_rate": 0.001}}
    )
    assert settings_for("velocity", robot, path) == expected
    path.write_text("reward: {trakcing: 1}")
    with pytest.raises(StochError, match="reward: unknown setting 'trakcing'; did you mean 'track"):
        settings_for("velocity", robot, path)


def test_changing_a_gait_leaves_it_the_default(robot):
    changes = {"Planner": {"gaits": {"trot": {"frequency": 2}}}}
    gaits = settings_for("velocity", robot, changes=changes).planner.gaits
    assert (list(gaits), gaits["trot"].frequency) == (["trot", "walk", "pace", "bound"], 2)


@pytest.mark.parametrize(("task", "steps"), [("velocity", 150), ("trajectory", 12)])
def test_the_long_physics_step_rewards_a_policy_as_the_full_model_does(robot, task, steps):
    def reward(**changes):
        calm = settings_for(task, robot, changes=changes)
        played = make_task(robot, calm.model_copy(update={"randomisation": Randomisation()}), 12)
        played.reset(0)
        policy, seen = Policy(task, robot), np.s_[:, : played.actor_size]
        total = sum(played.step(policy.act(played.observe()[seen])).reward for _ in range(steps))
        return total.mean(), played.rig.simulation.model.opt.timestep

    (coarse, long_step), (full, tick) = reward(), reward(**FULL_MODEL)
    assert long_step > tick == robot.tick
    assert coarse == pytest.approx(full, rel=0.05)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"randomisation": {"roughness": {"most": 30}}}, "roughness is 30.0, but should be less"),
        ({"randomisation": {"slope": {"most": 90}}}, "slope is 90.0"),
        ({"randomisation": {"joint_offset": 1}}, "joint_offset: 1 .* radians"),
        ({"randomisation": {"sensors": {"attitude_bias": 2}}}, "attitude_bias: 2 .* radians"),
        ({"planner": {"lift": 2.5}}, "planner.lift is 2.5, .* metres"),
        ({"planner": {"commands": {"turning": 90}}}, "turning is 90"),
        ({"learner": {"n_envs": 8192, "n_steps": 4096}}, "over the limit of 2,000,000"),
        ({"learner": {"network": "attention", "n_steps": 2048}}, "attention would hold"),
    ],
)
def test_other_units_and_sizes_past_the_limits_are_refused(robot, changes, message):
    with pytest.raises(StochError, match=message):
        make_task(robot, settings_for("velocity", robot, changes=changes), 1)
