import base64
import json
import re
from pathlib import Path

import imageio_ffmpeg
import numpy as np
import pytest

from stoch_bringup.bags.reader import Bag
from stoch_bringup.bags.record import decode
from stoch_bringup.report.measures import Histogram
from stoch_bringup.report.of_bag import measure_bag
from stoch_description.errors import StochError
from stoch_gait.nodes.topics import TRUE_JOINTS
from stoch_rl.evaluation import evaluate
from stoch_rl.policy import Policy
from stoch_sim.conditions import Conditions, Trial

SECTIONS = {
    "Foot paths",
    "Footfalls",
    "Tracking error",
    "Speed",
    "Cost of transport",
    "Loop timing",
}


def pictures(page):
    found = dict(re.findall(r'<img alt="([^"]+)" src="data:image/png;base64,([^"]+)"', page))
    assert all(base64.b64decode(data).startswith(b"\x89PNG") for data in found.values())
    assert len(re.findall(r"\b(src|href)=", page)) == len(found)
    return set(found)


def test_a_bags_figures_agree_with_the_simulators(walk_bag):
    folder, score = walk_bag
    measures = measure_bag(Bag(folder)).measures
    assert measures.path / measures.walked_time == pytest.approx(score["mean_velocity"][0], 0.03)
    assert measures.cost_of_transport == pytest.approx(score["cost_of_transport"], rel=0.02)
    assert [mode for _, mode in measures.events][-1] == "walking"
    fl, fr, bl, br = measures.strides.contact.T
    assert min((fl == br).mean(), (fr == bl).mean()) > 0.7
    assert (fl == fr).mean() < 0.35


def test_the_score_and_the_report_agree_on_a_tour(stoch):
    """The tour's first 8 s go forward, turn and step sideways."""
    process = stoch("sim", "--fast", "--tour", "--duration", 8, "--record", "tour", "--json")
    expected = json.loads(process.stdout)["cost_of_transport"]
    assert measure_bag(Bag(Path("tour"))).measures.cost_of_transport == pytest.approx(
        expected, 0.02
    )


def test_a_bag_holds_the_torque_that_was_applied(bag, robot):
    records = [record for record in Bag(bag).records() if record.topic == TRUE_JOINTS.name]
    torques = [decode(TRUE_JOINTS, record.data).effort for record in records[-4 * robot.rate :]]
    command = np.array([0.3, 0, 0.2])
    (walk,) = evaluate(robot, Policy("velocity", robot), [Trial(Conditions(), 0)], command, 4)
    assert np.sqrt(np.mean(np.square(torques))) == pytest.approx(walk.gait.rms_torque, rel=0.005)


def test_a_bags_page_needs_no_other_file_and_keeps_text_as_text(stoch, bag, tmp_path):
    assert stoch("report", bag, "--out", "page.html").returncode == 0
    page = (tmp_path / "page.html").read_text()
    assert pictures(page) == SECTIONS
    assert ("a &lt;b&gt;walk é" in page, "<b>" in page) == (True, False)


def test_a_runs_page_has_its_reward_curve_too(stoch, robot, tmp_path):
    from matplotlib.figure import Figure

    (tmp_path / "robot.yaml").write_bytes(robot.to_yaml())
    (tmp_path / "settings.yaml").touch()
    (tmp_path / "policy.onnx").write_bytes(Policy("trajectory", robot).content)
    Figure().savefig(tmp_path / "reward.png")
    assert stoch("report", tmp_path).returncode == 0
    page = (tmp_path / "report.html").read_text()
    assert pictures(page) == {"Reward", *SECTIONS}
    assert float(re.search(r"Mean speed<td>([\d.]+)", page)[1]) > 0.4


def test_a_bag_without_the_needed_topics_names_them(rewritten):
    with pytest.raises(StochError, match="lacks the topics /dog/joint_commands"):
        measure_bag(Bag(rewritten(without=["joint_commands"], after=6)))


def test_a_histogram_gives_quantiles_within_its_bins():
    durations, histogram = np.random.default_rng(0).lognormal(-7, 1, 5000), Histogram()
    for duration in durations:
        histogram.add(duration)
    for part in (0.5, 0.99, 1):
        assert histogram.quantile(part) == pytest.approx(np.quantile(durations, part), rel=0.04)


def test_a_video_shows_the_robot_move(stoch, tmp_path):
    process = stoch("evaluate", "velocity", "--duration", 0.4, "--video", "walk.gif")
    assert process.returncode == 0, process.stderr
    _, *frames = imageio_ffmpeg.read_frames(str(tmp_path / "walk.gif"))
    first, last = (np.frombuffer(frame, np.uint8).reshape(-1, 3) for frame in frames[::9])
    assert (len(frames), [path.name for path in tmp_path.iterdir()]) == (10, ["walk.gif"])
    assert (first[:, 0].astype(int) - first[:, 2] > 100).sum() > 200  # The orange parts.
    assert (first != last).mean() > 0.05
