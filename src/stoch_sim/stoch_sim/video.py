"""A clip of a simulation's first robot."""

import os
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import imageio_ffmpeg
import mujoco
import numpy as np

from stoch_description.errors import StochError
from stoch_description.files import scratch_folder, write_file
from stoch_sim.stage import Stage
from stoch_sim.world import World

FRAME_RATE = 25
_PALETTE = "split[a][b];[a]palettegen=max_colors=48[p];[b][p]paletteuse=dither=none"
FORMATS: dict[str, tuple[tuple[int, int], dict[str, Any], list[str]]] = {
    ".mp4": ((960, 544), {"codec": "libx264", "quality": 7}, ["-f", "mp4"]),
    ".gif": ((400, 224), {"codec": "gif", "pix_fmt_out": "pal8"}, ["-vf", _PALETTE, "-f", "gif"]),
}


@contextmanager
def filming(simulation: World, path: Path) -> Iterator[Callable[[], None]]:
    """Yield a function to call after each tick. The file appears only once it is whole."""
    size, encoding, flags = FORMATS[path.suffix.lower()]
    stage, ticks, rate = Stage(simulation), 0, simulation.robot.rate
    every = max(1, round(rate / FRAME_RATE))
    draft = scratch_folder() / "clip"  # Ffmpeg would not tell us of a full disk.
    with _gl_context(*size):
        draw = _renderer(stage, *size)
        frames = imageio_ffmpeg.write_frames(
            str(draft), size, fps=rate / every, output_params=flags, **encoding
        )

        def film() -> None:
            nonlocal ticks
            if ticks % every == 0:
                stage.update()
                frames.send(draw())
            ticks += 1

        with closing(frames):
            frames.send(None)
            yield film
    write_file(path, draft.read_bytes())


@contextmanager
def _gl_context(width: int, height: int) -> Iterator[None]:
    """MuJoCo's own choice, GLFW, needs a display; EGL draws with or without one."""
    backend = os.environ.get("MUJOCO_GL", "").lower() or "egl"
    try:
        context = import_module(f"mujoco.{backend}").GLContext(width, height)
        context.make_current()
    except Exception as error:  # PyOpenGL fails in many ways when a library is missing.
        cure = "install libegl1 and libgl1-mesa-dri, or set MUJOCO_GL to glfw or osmesa"
        raise StochError(f"cannot draw with {backend}: {cure}") from error
    try:
        yield
    finally:
        context.free()


def _renderer(stage: Stage, width: int, height: int) -> Callable[[], bytes]:
    model, camera, option = stage.model, mujoco.MjvCamera(), mujoco.MjvOption()
    model.vis.global_.offwidth, model.vis.global_.offheight = width, height
    model.vis.quality.shadowsize = 1024
    scene, viewport = mujoco.MjvScene(model, maxgeom=1000), mujoco.MjrRect(0, 0, width, height)
    context = mujoco.MjrContext(model, mujoco.mjtFontScale.mjFONTSCALE_100)
    mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, context)
    pixels = np.empty((height, width, 3), dtype=np.uint8)
    stage.aim(camera)

    def draw() -> bytes:
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(model, stage.data, option, None, camera, everything, scene)
        mujoco.mjr_render(viewport, scene, context)
        mujoco.mjr_readPixels(pixels, None, viewport, context)
        return pixels[::-1].tobytes()

    return draw
