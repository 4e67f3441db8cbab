"""Keeps the benchmark's DDS traffic away from real robots."""

import os
import time

from rclpy.node import Node

DISCOVERY_DURATION_S = 2.0
# Each of these can connect to other hosts despite ROS_AUTOMATIC_DISCOVERY_RANGE.
NETWORK_VARIABLES = (
    "CYCLONEDDS_URI",
    "FASTDDS_DEFAULT_PROFILES_FILE",
    "FASTDDS_ENVIRONMENT_FILE",
    "FASTRTPS_DEFAULT_PROFILES_FILE",
    "RMW_IMPLEMENTATION",
    "ROS_DISCOVERY_SERVER",
    "ROS_STATIC_PEERS",
)


def restrict_to_localhost() -> None:
    os.environ["ROS_AUTOMATIC_DISCOVERY_RANGE"] = "LOCALHOST"
    # Humble reads only this variable, and later releases warn about it.
    if os.environ.get("ROS_DISTRO") == "humble":
        os.environ["ROS_LOCALHOST_ONLY"] = "1"


def isolate_environment(domain_id: int) -> None:
    """Restricts this process and its future children to `domain_id` on localhost."""
    if os.environ.get("ROS_DOMAIN_ID") == str(domain_id):
        raise ValueError(f"{domain_id} is this shell's ROS_DOMAIN_ID; choose another --domain-id")
    for name in NETWORK_VARIABLES:
        os.environ.pop(name, None)
    os.environ["ROS_DOMAIN_ID"] = str(domain_id)
    restrict_to_localhost()
    # Fast DDS would load a profile from the working directory.
    os.environ["SKIP_DEFAULT_XML_FILE"] = "1"


def validate_domain_is_unused(node: Node) -> None:
    time.sleep(DISCOVERY_DURATION_S)
    names = node.get_node_names()
    names.remove(node.get_name())
    # A leading underscore marks a hidden node, such as the daemon of the `ros2` command.
    if names := sorted(name for name in names if not name.startswith("_")):
        raise ValueError(
            f"domain {node.context.get_domain_id()} is in use by {', '.join(names)}; "
            "choose another --domain-id"
        )
