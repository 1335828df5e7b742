"""The node graph, the launch files and the stoch command."""
