"""The parts of the browser view."""
