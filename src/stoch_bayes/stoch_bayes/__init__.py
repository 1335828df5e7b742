"""Bayesian search over reward weights: a Gaussian process with Expected Improvement."""
