"""The graph on real motors. It is the simulation's, with another plant."""

from stoch_bringup.extras import require
from stoch_bringup.graph import STILL, Graph, NodeSpec, Parameters, controlled, planner, script
from stoch_bringup.options import RobotOptions
from stoch_description.files import scratch_folder, write_file
from stoch_description.robot import Robot, load_robot
from stoch_hw.emulators.ports import emulated_hardware
from stoch_hw.emulators.settings import Emulation
from stoch_hw.hardware_file import DEFAULT, load_calibrated
from stoch_hw.serial_line import await_ports

EMULATOR_WAIT = 30.0


def robot_graph(
    options: RobotOptions, brain: NodeSpec | None = None, scored: bool = False
) -> Graph:
    """Return the robot's graph, with `brain` in the policy's place if one is given.

    A scorekeeper comes last if the walk is to be `scored`, or to end after a duration.
    """
    robot = load_robot(options.robot)
    brain, policy = (brain, None) if brain else planner(options)
    devices, external_imu = (
        (_bridge(options), False) if options.controller else _devices(options, robot)
    )
    driven = options.cmd is not None or options.tour
    supervisor = {
        "autostart": options.stand,
        "script": script(options, policy) if driven else STILL,
    }
    graph = controlled(devices[-1], options, brain, supervisor, devices[:-1], external_imu)
    if not scored and not options.duration:
        return graph
    scorekeeper = {
        "robot": str(graph.robot or ""),
        "lockstep": options.fast,
        "duration": options.duration or 0.0,
        "truth": options.emulate,
        "payload": options.payload,
    }
    return graph._replace(
        nodes=[*graph.nodes, NodeSpec("stoch_bringup", "scorekeeper", scorekeeper)]
    )


def _bridge(options: RobotOptions) -> list[NodeSpec]:
    parameters = options.model_dump(include={"controller", "controller_states", "controller_imu"})
    return [NodeSpec("stoch_hw", "control_bridge", parameters, apart=True)]


def _devices(options: RobotOptions, robot: Robot) -> tuple[list[NodeSpec], bool]:
    """Return the nodes, and whether the IMU is external.

    The plant has a process of its own, so that its watchdog outlives the rest.
    """
    path, emulator, wait = options.hardware or DEFAULT.expanduser(), [], 0.0
    if options.emulate:
        require("mujoco")
        emulation = Emulation.load(options.emulator) if options.emulator else Emulation()
        if options.hardware:
            load_calibrated(options.hardware, robot)
        folder, wait = scratch_folder(), EMULATOR_WAIT
        write_file(path := folder / "hardware.yaml", emulated_hardware(options.hardware).to_yaml())
        write_file(folder / "emulation.yaml", emulation.to_yaml())
        files = {"hardware": str(path), "emulation": str(folder / "emulation.yaml")}
        emulator = [NodeSpec("stoch_hw", "emulator", files | options.trial_parameters, apart=True)]
    hardware = load_calibrated(path, robot)
    if not options.emulate:
        await_ports([hardware.bus.port, hardware.imu.port], wait)
    plant: Parameters = {"hardware": str(path), "port_wait": wait}
    interface = NodeSpec("stoch_hw", "hardware_interface", plant, apart=True)
    return [*emulator, interface], not hardware.imu.port
