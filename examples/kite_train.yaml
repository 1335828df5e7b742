# Training settings that add a term from my_terms.py. Its folder must be on PYTHONPATH.
own_terms:
  smooth_ride: {function: "my_terms:smooth_ride", weight: 200}
