"""What surrounds a network on the robot: its observation, and the meaning of its action."""
