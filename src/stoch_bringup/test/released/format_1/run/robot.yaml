format: 1
name: stoch2
rate: 200
mass: 4.0
trunk:
  size: [0.37, 0.16, 0.06]
  front: 0.134
  back: -0.137
  side: 0.115
  axis_height: 0.007
leg:
  hip_pivot: [-0.0175, -0.0385]
  knee_pivot: [0.035, 0.0]
  upper: 0.12
  lower: 0.15015
  crank: 0.04
  rod: 0.15501
  rod_joint: 0.04
  rod_joint_angle: -0.2532
  hip_zero: -2.356194490192345
  knee_zero: -1.2217304763960306
  hip_range: [-0.78, 0.78]
  knee_range: [-1.22, 1.22]
  abduction_range: [-0.5, 0.5]
  foot_radius: 0.012
  foot_friction: 0.8
  masses: {module: 0.277, upper: 0.05, lower: 0.05, crank: 0.03, rod: 0.05}
  workspace: {min_depth: 0.145, max_length: 0.245, max_angle: 0.432}
  stand: [0.0, -0.21]
  sit: [0.0, -0.145]
motor: {stall_torque: 6.57, no_load_speed: 4.76, stiffness: 50.0, damping: 1.38, 
    inertia: 0.01, gear_damping: 0.05, resolution: 0.000589, max_rate: 10.0, 
    delay: 0.0}
pd: {kp: 30.0, kd: 0.3}
imu: {rate: 100, gyro_noise: 0.003, gyro_bias: 0.02, accelerometer_noise: 0.05}
