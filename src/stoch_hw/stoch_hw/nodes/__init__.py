"""The plants that drive real motors, and the nodes that stand in for the policy."""
