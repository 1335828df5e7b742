"""Writing, reading and checking rosbag2 bags."""
