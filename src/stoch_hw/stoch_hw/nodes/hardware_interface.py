"""joint_commands -> the servos -> joint_states; the IMU -> imu/data_raw."""

from contextlib import ExitStack, suppress
from typing import Any

from stoch_description.arrays import Floats
from stoch_description.errors import StochError
from stoch_gait.nodes import topics
from stoch_gait.nodes.runtime import run
from stoch_gait.rotations import from_roll_pitch_yaw
from stoch_gait.signals import JointCommand, Joints
from stoch_hw.hardware_file import load_calibrated
from stoch_hw.imu_reader import ImuReader
from stoch_hw.nodes.external_imu import ExternalImu
from stoch_hw.nodes.real_plant import RealPlant
from stoch_hw.serial_line import Unplugged, await_ports
from stoch_hw.servos import ANSWER_TIME, Servos


class HardwareInterfaceNode(RealPlant):
    """Checks every device, and that the bus keeps up, before any servo is powered."""

    def __init__(self, **options: Any) -> None:
        super().__init__("hardware_interface", **options)
        hardware = load_calibrated(self.setting("hardware", "", "The hardware file."), self.robot)
        patience = self.setting("port_wait", 0.0, "Seconds to wait for the ports to appear.")
        await_ports([hardware.bus.port, hardware.imu.port], patience)
        self._unplugged, self._clearings = False, 0
        with ExitStack() as opened:
            self._imu = ImuReader(hardware.imu) if hardware.imu.port else None
            if self._imu:
                opened.callback(self._imu.close)
            self._servos = Servos(self.robot, hardware)
            opened.callback(lambda: self._servos.bus.close())
            self._cycle_time = 0.0
            if not self.lockstep:
                self._cycle_time = self._servos.time_cycle()
                self._servos.check_fit(self._cycle_time)
            self._servos.prepare()
            self._devices = opened.pop_all()
        self.joints = self._servos.joints
        if self._imu is None:
            angles = hardware.imu.mounting
            mounting = from_roll_pitch_yaw(*angles) if any(angles) else None
            self.external_imu = ExternalImu(self, topics.IMU_RAW, mounting)
            self.link.use_external_imu()
        elif not self.lockstep:
            self._imu.start()

    def is_ready(self) -> bool:
        """An adapter that was unplugged is tried again only when someone clears the fault."""
        if self._unplugged and self.link.clearings > self._clearings:
            self._clearings = self.link.clearings
            with suppress(StochError):
                self._servos.reopen()
                self._unplugged = False
        if self._unplugged:
            self.guard.fault(f"{self._servos.bus.port} was unplugged, and the servos still hold")
        return not self._unplugged

    def drive(self, command: JointCommand | None, ticks: int) -> Joints:
        """Run a bus cycle."""
        try:
            self._servos.exchange(command and command.position, ticks)
        except Unplugged:
            self._note_unplugged()
        if problem := self._servos.problem:
            self.complain(problem)
        self.stale_joints = self._servos.stale
        return self._servos.joints

    def read_imu(self) -> Floats | None:
        """Return the BNO055's newest reading, or the external IMU's."""
        return self._imu.take() if self._imu else super().read_imu()

    def between_ticks(self, began: float) -> None:
        """Read temperatures and currents while the controller works."""
        spare = 1.0 if self.lockstep else self.robot.tick - 2 * ANSWER_TIME
        try:
            if not self._unplugged:
                self._servos.poll(until=began + spare)
        except Unplugged:
            self._note_unplugged()

    def health(self) -> dict[str, str]:
        """Add the bus, and each servo's temperature and current."""
        servos = self._servos
        states = zip(self.robot.joint_names, servos.temperatures, servos.currents, strict=True)
        return {
            **super().health(),
            "bus_cycle_ms": f"{1000 * self._cycle_time:.2f}",
            "bus_glitches": str(servos.glitches),
            **{name: f"{degrees:.0f} °C, {amperes:.1f} A" for name, degrees, amperes in states},
        }

    def destroy_node(self) -> None:
        """Give the ports up."""
        self._devices.close()
        super().destroy_node()

    def _note_unplugged(self) -> None:
        self._servos.bus.close()
        self._unplugged, self._clearings = True, self.link.clearings
        self.is_ready()


def main() -> None:
    """Run the node."""
    run(HardwareInterfaceNode)
