"""The control nodes, and what every node of the graph shares. Only `nodes` packages know ROS."""
