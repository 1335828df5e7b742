"""Which extra of the distribution brings which module."""

from importlib.util import find_spec

from stoch_description.errors import StochError

EXTRAS = {
    "ros": (
        *("rclpy", "rcl_interfaces", "builtin_interfaces", "diagnostic_msgs", "geometry_msgs"),
        *("nav_msgs", "rosgraph_msgs", "sensor_msgs", "std_msgs", "trajectory_msgs"),
    ),
    "sim": ("mujoco", "scipy"),
    "view": ("viser",),
    "report": ("matplotlib", "imageio_ffmpeg"),
    "train": ("torch", "stable_baselines3", "gymnasium", "onnx", "tensorboard"),
    "tune": ("optuna", "botorch", "sqlalchemy"),
    "ray": ("ray",),
}


def advice(module: str) -> str:
    """Return how to install a missing module; nothing if no extra has it."""
    for extra, modules in EXTRAS.items():
        if module.partition(".")[0] in modules:
            first = "source ROS 2, or " * (extra == "ros")
            return (
                f"this needs {module}; {first}run `pip install '.[{extra}]'` in the Stoch checkout"
            )
    return ""


def require(module: str) -> None:
    """Refuse to start a node whose process would fail to import a module."""
    if not find_spec(module):
        raise StochError(advice(module))
