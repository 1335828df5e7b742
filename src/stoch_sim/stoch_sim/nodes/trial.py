"""The parameters of a node that simulates."""

from stoch_gait.nodes.loop_node import LoopNode
from stoch_sim.conditions import Conditions, Trial

WORLD_FRAME = "world"


def declare_trial(node: LoopNode) -> Trial:
    """Declare the conditions and the seed, and return them."""
    given = {
        name: node.setting(name, 0.0, field.description or "")
        for name, field in Conditions.model_fields.items()
    }
    conditions = Conditions.parse({k: v for k, v in given.items() if v}, "parameters")
    return Trial(conditions, node.setting("seed", 0, "Decides noise, pushes and bumps."))
