"""The nodes that watch the robot, record it, and play it back."""
