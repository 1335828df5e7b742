"""mode -> step_plan: shakes the legs of a robot on a stand, for `stoch identify`."""

from typing import Any

from stoch_description.arrays import Floats
from stoch_gait.nodes.runtime import run
from stoch_hw.excitation import excitation
from stoch_hw.nodes.puppeteer import Puppeteer


class ExciterNode(Puppeteer):
    """Plays the excitation around the standing pose."""

    def __init__(self, **options: Any) -> None:
        super().__init__("exciter", **options)

    def wanted(self, seconds: float) -> Floats:
        """Return the excitation."""
        return self.stand + excitation(self.robot, seconds)


def main() -> None:
    """Run the node."""
    run(ExciterNode)
