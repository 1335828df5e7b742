format: 1
seed: 0
steps: 128
actuator: servo
episode_time: 12.0
learner:
  n_envs: 8
  n_steps: 8
  minibatches: 8
  n_epochs: 3
  learning_rate: 0.001
  final_learning_rate: 4e-05
  gamma: 0.98
  gae_lambda: 0.92
  clip_range: 0.2
  ent_coef: 0.0
  max_grad_norm: 1.0
  initial_std: 0.19
  network: mlp
  hidden: [16, 16]
  memory: {size: 8, window: 4, heads: 2}
  activation: silu
  squash: false
randomisation:
  start_difficulty: 0.5
  ramp_steps: 1000000
  slope: {most: 27.0, share: 0.3}
  push: {most: 34.0, share: 0.35}
  push_interval: [1.2, 3.0]
  payload: {most: 5.0, share: 0.1}
  roughness: {most: 0.03, share: 0.1}
  friction: [0.25, 2.2]
  trunk_mass: [0.8, 1.2]
  strength: [0.92, 1.1]
  stiffness: [0.5, 2.0]
  centre_of_mass: 0.02
  joint_offset: 0.02
  extra_delay: 0.015
  sensors: {attitude_noise: 0.005, attitude_bias: 0.02, gyro_noise: 0.05, 
      gyro_bias: 0.005, velocity_noise: 0.03, velocity_bias: 0.03, height_noise: 
      0.0}
own_terms: {}
physics_step: 0.01
rods: false
links_collide: false
task: velocity
planner:
  rate: 50
  commands: {forward: 0.6, backward: 0.35, sideways: 0.25, turning: 1.6, 
      acceleration: 1.0, turning_acceleration: 4.0}
  gaits:
    trot:
      offsets: [0.0, 0.5, 0.5, 0.0]
      duty: 0.5
      frequency: 2.05
      reach: 1.0
      share: 7.0
    walk:
      offsets: [0.0, 0.5, 0.25, 0.75]
      duty: 0.72
      frequency: 1.4
      reach: 0.35
      share: 1.6
    pace:
      offsets: [0.0, 0.5, 0.0, 0.5]
      duty: 0.55
      frequency: 2.5
      reach: 0.5
      share: 0.7
    bound:
      offsets: [0.0, 0.0, 0.5, 0.5]
      duty: 0.55
      frequency: 2.5
      reach: 0.5
      share: 0.7
  lift: 0.025
  brace:
  - [0.055, 0.04, 0.015]
  - [-0.025, 0.04, 0.015]
  lean: 0.5
  correction: [0.07, 0.07, 0.06]
  haste: 0.3
  smoothing: 0.035
reward: {alive: 4.0, tracking: 3.0, lag: 5.0, heading: 3.0, wobble: 0.08, tilt: 
    4.0, clearance: 6.0, footfall: 0.5, slip: 0.5, torque: 2.0, saturation: 24.0,
  jitter: 1.5, correction: 2.0, crowding: 6.0, footing: 0.0, overreach: 3.0, 
    fall: 8.0}
command_time: 5.0
