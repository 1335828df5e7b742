"""A simulated robot as it is shown: with all its shapes, and the ground sloping, not gravity."""

import mujoco
import numpy as np

from stoch_description.links import BASE
from stoch_sim.scene import scene
from stoch_sim.world import World


class Stage:
    """A model and data for drawing the first robot of a simulation."""

    def __init__(self, simulation: World) -> None:
        self._simulation = simulation
        self.model = scene(
            simulation.spec(), simulation.terrain, simulation.roughnesses, visual=True
        )
        self.data = mujoco.MjData(self.model)
        self.model.geom("ground").quat = simulation.ground_orientation()
        self.model.geom("ground").sameframe = 0
        self.update()

    def aim(self, camera: mujoco.MjvCamera) -> None:
        """Make a camera follow the robot."""
        camera.type = mujoco.mjtCamera.mjCAMERA_TRACKING
        camera.trackbodyid = self.model.body(BASE).id
        camera.distance = 4.2 * self._simulation.robot.stand_height
        camera.azimuth, camera.elevation = 115, -15

    def update(self) -> None:
        """Take the robot's present state."""
        simulation, data = self._simulation, self.data
        data.qpos = simulation.batch.qpos[0]
        data.qpos[:7] = np.concatenate(simulation.pose())
        if simulation.roughnesses:
            data.mocap_quat[0] = slope = simulation.ground_orientation()
            mujoco.mju_rotVecQuat(data.mocap_pos[0], simulation.batch.mocap_pos[0, 0], slope)
        mujoco.mj_fwdPosition(self.model, data)
