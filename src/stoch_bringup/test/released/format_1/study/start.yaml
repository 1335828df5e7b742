format: 1
seed: 0
steps: 1500000
actuator: servo
episode_time: 12.0
learner:
  n_envs: 8
  n_steps: 8
  minibatches: 4
  n_epochs: 4
  learning_rate: 0.0014
  final_learning_rate: 0.00014
  gamma: 0.97
  gae_lambda: 0.9
  clip_range: 0.2
  ent_coef: 0.0
  max_grad_norm: 1.0
  initial_std: 0.2
  network: mlp
  hidden: [16, 16]
  memory: {size: 64, window: 16, heads: 2}
  activation: silu
  squash: false
randomisation:
  start_difficulty: 0.2
  ramp_steps: 1000000
  slope: {most: 16.0, share: 0.35}
  push: {most: 40.0, share: 0.35}
  push_interval: [2.2, 4.0]
  payload: {most: 10.0, share: 0.25}
  roughness: {most: 0.05, share: 0.05}
  friction: [0.4, 1.5]
  trunk_mass: [0.85, 1.15]
  strength: [1.0, 1.0]
  stiffness: [0.85, 1.15]
  centre_of_mass: 0.03
  joint_offset: 0.01
  extra_delay: 0.008
  sensors: {attitude_noise: 0.003, attitude_bias: 0.015, gyro_noise: 0.02, 
      gyro_bias: 0.02, velocity_noise: 0.03, velocity_bias: 0.03, height_noise: 
      0.005}
own_terms: {}
task: biped
planner:
  gait: {speed: 0.6, period: 0.72, duty: 0.58, lift: 0.11, crouch: 0.03, ahead: 
      0.025, half_width: 0.11, sway: 0.02}
  action_scale: [0.5, 0.3, 0.8, 1.0, 0.8]
  feedforward: 1.0
  patience: 2.0
reward: {joint: 0.01, centroid: 0.48, orientation: 0.43, spring: 0.08, fall: 0.0}
