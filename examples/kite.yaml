# Kite, the tutorial's robot: an invented quadruped of 1.5 kg with eight motors.
# `stoch describe robot` explains each figure. Metres, kilograms, seconds and radians.
format: 1
name: kite
rate: 200
mass: 1.5

trunk: {size: [0.24, 0.1, 0.04], front: 0.09, back: -0.09, side: 0.07, axis_height: 0.0}

leg:
  hip_pivot: [0.0, 0.0]
  knee_pivot: [0.0, 0.0]   # The two motors share an axis.
  upper: 0.06
  crank: 0.06
  lower: 0.11
  rod: 0.11
  rod_joint: 0.11          # The two chains meet at the foot.
  rod_joint_angle: 0.0
  hip_zero: -2.646
  knee_zero: -0.496
  hip_range: [-1.2, 1.2]
  knee_range: [-1.2, 1.2]
  abduction_range: null    # No abduction motors.
  foot_radius: 0.008
  foot_friction: 0.8
  masses: {module: 0.1, upper: 0.012, lower: 0.015, crank: 0.012, rod: 0.012}
  workspace: {min_depth: 0.085, max_length: 0.155, max_angle: 0.5}
  stand: [0.0, -0.125]
  sit: [0.0, -0.085]

motor:
  stall_torque: 1.4
  no_load_speed: 7.5
  stiffness: 10.0
  damping: 0.19
  inertia: 0.002
  gear_damping: 0.01
  resolution: 0.000589
  max_rate: 15.0

pd: {kp: 6.0, kd: 0.06}

imu: {rate: 100, gyro_noise: 0.003, gyro_bias: 0.02, accelerometer_noise: 0.05}
