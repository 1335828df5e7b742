"""The robot as data, its leg kinematics, and the URDF and MJCF made from it."""
