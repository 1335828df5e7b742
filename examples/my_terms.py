"""A reward term from outside the package. `kite_train.yaml` names it."""

from stoch_description.arrays import Floats
from stoch_rl.tasks.own_terms import Moment


def smooth_ride(moment: Moment) -> Floats:
    """Penalises a trunk that bounces."""
    return -(moment.trunk.velocity[:, 2] ** 2)
