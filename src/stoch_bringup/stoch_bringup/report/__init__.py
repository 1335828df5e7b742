"""One HTML page about a bag or a training run."""
