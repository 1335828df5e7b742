"""Keeping the graph on this machine, and off Fast DDS's shared memory.

DDS lets any machine publish to any topic, so a simulation on a laptop would drive the robot next to
it. A sourced ROS sets the discovery range to SUBNET, which is why these settings are overridden.

Shared memory checks the health of each process that it first sends to, and that can hold `publish`
up for a third of a second: long enough to halt the robot.
"""

from collections.abc import MutableMapping
from pathlib import Path

from rclpy.utilities import get_rmw_implementation_identifier

from stoch_description.errors import StochError

NETWORK = "STOCH_NETWORK"
"""Set to 1, this variable leaves the user's own DDS settings alone."""
PROFILE = Path(__file__).with_name("loopback.xml")
LOOPBACK_VARIABLES = {
    # LOCALHOST would add shared memory, and a UDP transport on every interface, to the profile.
    "ROS_AUTOMATIC_DISCOVERY_RANGE": "SYSTEM_DEFAULT",
    "FASTRTPS_DEFAULT_PROFILES_FILE": str(PROFILE),  # Fast DDS 2
    "FASTDDS_DEFAULT_PROFILES_FILE": str(PROFILE),  # Fast DDS 3
    "SKIP_DEFAULT_XML_FILE": "1",  # Or a profile in the working directory would replace ours.
}
OVERRIDING_VARIABLES = (
    *("ROS_LOCALHOST_ONLY", "ROS_STATIC_PEERS", "ROS_DISCOVERY_SERVER", "ROS_SUPER_CLIENT"),
    *("ROS2_EASY_MODE", "FASTDDS_BUILTIN_TRANSPORTS", "FASTDDS_ENVIRONMENT_FILE"),
)
"""Each of these adds a transport or a peer to the profile."""
UNCONFINED_RMWS = {
    "rmw_cyclonedds_cpp": "its sockets listen on every interface",
    "rmw_zenoh_cpp": "its router is another process, which listens on every interface",
}


def confine(environment: MutableMapping[str, str]) -> None:
    """Confine to loopback every DDS participant that starts with this environment.

    Raises `StochError` for an RMW that cannot be confined.
    """
    if environment.get(NETWORK) == "1":
        environment.setdefault("FASTDDS_BUILTIN_TRANSPORTS", "UDPv4")
        return
    rmw = environment.get("RMW_IMPLEMENTATION") or get_rmw_implementation_identifier()
    if not rmw.startswith("rmw_fastrtps"):
        reason = UNCONFINED_RMWS.get(rmw, "only Fast DDS's transports are configured for that")
        raise StochError(
            f"cannot keep {rmw} on loopback: {reason}. Set RMW_IMPLEMENTATION=rmw_fastrtps_cpp,"
            " or give --network (network:=true) to let other machines drive the robot"
        )
    environment.update(LOOPBACK_VARIABLES)
    for name in OVERRIDING_VARIABLES:
        environment.pop(name, None)
