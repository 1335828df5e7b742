"""ROS namespaces, as users type them."""


def topic_prefix(namespace: str) -> str:
    """Return what comes before a topic's relative name: "/dog/" for "dog", and "/" for none."""
    return f"/{namespace.strip('/')}/".replace("//", "/")
