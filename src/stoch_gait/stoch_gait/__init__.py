"""The control loop: foot curves, gaits, PD law, state estimation and operating modes."""
