import pytest

from stoch_description.errors import StochError
from stoch_description.robot import STOCH2, load_robot

TEXT = STOCH2.read_text()


def load(tmp_path, content):
    path = tmp_path / "my robot é.yaml"
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_robot(path)


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + TEXT,
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n"),
        TEXT.replace("gyro_noise: 0.003", "gyro_noise: 3e-3"),
        TEXT.replace("stall_torque:", "Stall-Torque:"),
        TEXT.replace("\nmotor:", "\n\n\nMOTOR:"),
        TEXT.replace("30.0, kd", "30,kd").replace("[0.0, -0.21]", "[0,-0.21]"),
    ],
    ids=["bom", "utf-16", "crlf", "exponent", "key spelling", "blank lines", "no spaces"],
)
def test_a_file_as_people_save_it_reads_the_same(tmp_path, robot, content):
    assert load(tmp_path, content) == robot


def test_a_written_robot_reads_back(tmp_path, robot):
    assert load(tmp_path, robot.to_yaml()) == robot


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("upper: 0.120", "upper: 120", "leg.upper: 120 is over .* metres"),
        ("upper: 0.120", "uper: 0.120", "unknown setting 'uper'; did you mean 'upper'"),
        ("upper: 0.120", "upper: 0.05", "upper and lower cannot reach"),
        ("rod: 0.15501", "rod: 0.3", "crank and rod cannot reach"),
        ("hip_range: [-0.78, 0.78]", "hip_range: [-45, 45]", "radians"),
        ("hip_range: [-0.78, 0.78]", "hip_range: [0.78, -0.78]", "reversed"),
        ("hip_range: [-0.78, 0.78]", "hip_range: [-0.1, 0.1]", "the hip leaves hip_range"),
        ("mass: 4.0", "mass: 1.0", "the legs alone weigh"),
        ("mass: 4.0", "mass: .nan", "mass is nan"),
        ("mass: 4.0", "mass: 4.0\nmass: 5.0", "duplicate key"),
        ("mass: 4.0", "", "mass is missing"),
        ("stand: [0.0, -0.21]", "stand: [0.0, -0.3]", "outside the workspace"),
        ("format: 1", "format: 2", "format is 2"),
        ("kd: 0.3}", "kd: 0,3}", "line 59: '0,3' has a comma; .* decimal point"),
        ("kp: 30.0", "kp: 1,000.5", "'1,000.5' has a comma"),
        ("mass: 4.0", "mass: 4,0", "mass is '4,0', .* decimal point"),
        ("stand: [0.0, -0.21]", "stand: [0,0, -0,21]", "leg.stand .* decimal point"),
        ("abduction_range: [-0.5, 0.5]", "abduction_range: none", "write null"),
        ("abduction_range: [-0.5, 0.5]", "abduction_range: [-5, 5]", "radians"),
        ("mass: 4.0", "mass: 4000", "mass is 4000, .*kilograms"),
        ("delay: 0.0", "delay: 10", "delay is 10, .*seconds"),
        ("stall_torque: 6.57", "stall_torque: 67", "stall_torque is 67.0, .* N m"),
        ("no_load_speed: 4.76", "no_load_speed: 0.22", "rad/s"),
        ("stiffness: 50.0", "stiffness: 0.87", "N m/rad"),
        ("inertia: 0.01", "inertia: 100", "kg m²"),
        ("axis_height: 0.007", "axis_height: 0.7", "axis_height is 0.7, .* metres"),
    ],
)
def test_an_impossible_robot_is_refused_with_its_cause(tmp_path, old, new, cause):
    assert old in TEXT
    with pytest.raises(StochError, match=cause):
        load(tmp_path, TEXT.replace(old, new))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "holds no settings"),
        ("#" * 70_000, "larger than the limit"),
        ("a: " + "[" * 60_000, "limit of 16 levels"),
        ("a: &a [1]\nb: [" + "*a, " * 20 + "]", "aliases"),
        (b"\x80\x81", "not YAML"),
        ("[1, [2]]: 3", "not YAML"),
        ("mass: !!bool x", "not YAML"),
    ],
    ids=["empty", "huge", "deep", "aliases", "binary", "key", "tag"],
)
def test_what_is_no_robot_file_is_refused(tmp_path, content, cause):
    with pytest.raises(StochError, match=cause):
        load(tmp_path, content)


def test_the_digest_follows_geometry_alone(robot):
    heavier = robot.updated({"mass": 5, "motor": {"stiffness": 80}}, "test")
    wider = robot.updated({"trunk": {"side": 0.12}}, "test")
    assert heavier.geometry_digest == robot.geometry_digest != wider.geometry_digest
