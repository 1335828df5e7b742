"""The real robot: its devices, their calibration, and emulators of them."""
