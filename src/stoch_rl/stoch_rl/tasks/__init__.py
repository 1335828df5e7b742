"""The tasks that policies learn, for many robots at once. They need MuJoCo, but not torch."""
