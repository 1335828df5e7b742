format: 1
task: biped
tuning:
  format: 1
  seed: 0
  preset: default
  train:
    learner:
      n_envs: 8
      n_steps: 8
      hidden: [16, 16]
  search:
    joint: {low: 0.01, high: 0.97, log: true}
    centroid: {low: 0.01, high: 0.97, log: true}
    orientation: {low: 0.01, high: 0.97, log: true}
    spring: {low: 0.01, high: 0.97, log: true}
  sum_to_one: [joint, centroid, orientation, spring]
  steps: 64
  time_limit: 600.0
  stop_below: 0.3
  measure: tracking
  conditions:
  - {slope: 0.0, friction: null, rolling_friction: 0.0, payload: 0.0, push: 0.0, 
      roughness: 0.0}
  - {slope: 8.0, friction: null, rolling_friction: 0.0, payload: 0.0, push: 0.0, 
      roughness: 0.0}
  - {slope: -8.0, friction: null, rolling_friction: 0.0, payload: 0.0, push: 0.0,
    roughness: 0.0}
  - {slope: 0.0, friction: null, rolling_friction: 0.0, payload: 0.0, push: 20.0,
    roughness: 0.0}
  walks: 1
  duration: 1.0
  sampler: bayes
  first_trials: 5
  xi: 0.01
  finalists: 1
  new_seeds: 1
