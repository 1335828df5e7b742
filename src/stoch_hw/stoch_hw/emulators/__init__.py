"""The servos and the IMU on pseudo-terminals, backed by MuJoCo."""
