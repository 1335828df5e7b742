"""The page of a training run: its policy walks a while in the closed loop."""

import time
from pathlib import Path

from stoch_bringup.cli.output import in_words
from stoch_bringup.report.measures import Measures, Sample
from stoch_bringup.report.of_walk import walk_parts
from stoch_bringup.report.page import Page, picture, table
from stoch_description.biped import Biped
from stoch_description.robot import Robot
from stoch_gait.rotations import to_body
from stoch_gait.signals import Odometry
from stoch_gait.tally import positive_power
from stoch_rl.closed_loop import ClosedLoop
from stoch_rl.evaluation import evaluate
from stoch_rl.policy import Policy, read_info
from stoch_sim.conditions import Conditions, Trial

DURATION = 10.0


def run_page(folder: Path) -> Page:
    """Walk the run's policy on level ground, at the command that policies are scored at."""
    robot = read_info(folder.absolute()).task.load_robot(folder / "robot.yaml")
    policy = Policy(folder / "policy.onnx", robot)
    origin = policy.info.origin
    parts, fell = _score(robot, policy) if isinstance(robot, Biped) else _walk(robot, policy)
    notes = [f"Trained for {origin.steps:,} steps by: {origin.command}"]
    notes.append("The robot fell." if fell else "The trunk's motion is the true one.")
    if (curve := folder / "reward.png").is_file():
        parts.insert(1, picture("Reward", "While training.", curve.read_bytes()))
    return Page(folder.resolve().name, notes, parts, origin.settings)


def _score(robot: Biped, policy: Policy) -> tuple[list[str], bool]:
    (walk,) = evaluate(robot, policy, [Trial(Conditions(), 0)], policy.standard_command, DURATION)
    return [table("Summary", in_words(walk.score._asdict() | walk.gait._asdict()))], walk.score.fell


def _walk(robot: Robot, policy: Policy) -> tuple[list[str], bool]:
    actuator = policy.info.actuator
    loop = ClosedLoop(robot, policy, [Trial(Conditions(), seed=0)], actuator)
    simulation, scorecard = loop.plant.simulation, loop.stand_up()
    measures = Measures(robot, DURATION, actuator, robot.mass)
    powers: list[float] = []
    loop.watchers.append(lambda effort: powers.append(float(positive_power(*effort).mean())))
    for tick in range(round(DURATION * robot.rate)):
        joints, trunk, started = loop.plant.joints, simulation.trunk, time.perf_counter()
        velocity = to_body(trunk.rotation, trunk.velocity)
        motion = Odometry(trunk.position, simulation.pose()[1][None], velocity, trunk.spin)
        loop.tick(policy.standard_command)
        measures.time("one tick's maths and physics", time.perf_counter() - started)
        wanted, mode = loop.supervisor.command[0], loop.supervisor.mode
        measures.add(
            Sample(tick * robot.tick, joints, loop.command, motion, wanted, mode, powers[-1])
        )
        if scorecard.fell[0]:
            break
    measures.finish()
    return walk_parts(measures), bool(scorecard.fell[0])
