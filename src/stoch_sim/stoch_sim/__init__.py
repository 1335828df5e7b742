"""MuJoCo plants, disturbances and the simulator node."""
