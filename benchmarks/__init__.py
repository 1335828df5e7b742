"""Stoch beside the best stock alternative, measured in one run."""
