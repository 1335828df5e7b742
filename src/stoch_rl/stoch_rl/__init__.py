"""Tasks, training and evaluation; the policy file and the policy node."""
