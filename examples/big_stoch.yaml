# Stoch 2 a third larger and twice as heavy. Its servos have grown with its weight and levers.
format: 1
name: big stoch
rate: 200
mass: 8.0

trunk: {size: [0.4933, 0.2133, 0.08], front: 0.1787, back: -0.1827, side: 0.1533, axis_height: 0.0093}

leg:
  hip_pivot: [-0.0233, -0.0513]
  knee_pivot: [0.0467, 0.0]
  upper: 0.16
  lower: 0.2002
  crank: 0.0533
  rod: 0.2067
  rod_joint: 0.0533
  rod_joint_angle: -0.2532
  hip_zero: -2.3562
  knee_zero: -1.2217
  hip_range: [-0.78, 0.78]
  knee_range: [-1.22, 1.22]
  abduction_range: [-0.5, 0.5]
  foot_radius: 0.016
  foot_friction: 0.8
  masses: {module: 0.554, upper: 0.1, lower: 0.1, crank: 0.06, rod: 0.1}
  workspace: {min_depth: 0.1933, max_length: 0.326, max_angle: 0.43}
  stand: [0.0, -0.28]
  sit: [0.0, -0.1933]

motor:
  stall_torque: 17.5
  no_load_speed: 4.76
  stiffness: 133.0
  damping: 3.68
  inertia: 0.027
  gear_damping: 0.13
  resolution: 0.000589
  max_rate: 10.0

pd: {kp: 80.0, kd: 0.8}

imu: {rate: 100, gyro_noise: 0.003, gyro_bias: 0.02, accelerometer_noise: 0.05}
