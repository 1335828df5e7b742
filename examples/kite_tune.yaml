# A brief search, for the tutorial. `stoch describe velocity-tuning` prints the full one.
search:
  lag: {low: 2, high: 20, log: true}
  correction: {low: 0.5, high: 8, log: true}
steps: 200000
finalists: 1
new_seeds: 2
