format: 1
kind: biped
name: cassie-class
tick: 0.03
delay: 0.006
payload: 0.0
stand_height: 1.0
foot_friction: 1.0
model:
trunk:
  mass: 10.33
  length: 0.168
  depth: 0.17
  width: 0.267
  base: [0.0507, -0.0557]
links:
  hip_roll:
    at: [0.021, 0.135, 0.0]
    range: [-0.2618, 0.3927]
    damping: 1.0
    mass: 1.82
    centre: [-0.0443, 0.0, 0.0179]
    inertia: [0.00214, 0.00379, 0.00343]
  hip_yaw:
    at: [-0.07, 0.0, 0.0]
    range: [-0.3927, 0.3927]
    damping: 1.0
    mass: 1.171
    centre: [0.0, 0.0, -0.0343]
    inertia: [0.00244, 0.0028, 0.00084]
  hip_pitch:
    at: [0.0, 0.0, -0.09]
    range: [-0.8727, 1.3963]
    damping: 1.0
    mass: 5.52
    centre: [0.0, 0.0358, -0.0595]
    inertia: [0.0297, 0.0303, 0.0109]
  knee:
    at: [0.0, -0.0045, -0.12]
    range: [-2.8623, -0.6458]
    damping: 1.0
    mass: 0.9438
    centre: [0.0427, 0.0018, -0.0469]
    inertia: [0.00364, 0.00516, 0.00186]
  shin:
    at: [0.04741, 0.0, -0.06068]
    range: [-0.3491, 0.3491]
    damping: 0.1
    mass: 0.577
    centre: [0.0012, 0.0, -0.1834]
    inertia: [0.01473, 0.01471, 0.00036]
  tarsus:
    at: [0.02, 0.0, -0.43476]
    range: [0.8727, 2.9671]
    damping: 0.1
    mass: 0.782
    centre: [-0.0306, 0.0013, -0.1105]
    inertia: [0.0136, 0.01367, 0.00039]
  heel_spring:
    at: [-0.03059, -0.00092, 0.01269]
    range: [-0.5, 0.5]
    damping: 0.0
    mass: 0.126
    centre: [0.0311, -0.0028, 0.0748]
    inertia: [0.00019, 0.0002, 6e-05]
  foot_crank:
    at: [-0.034, -0.02275, -0.058]
    range: [-2.4435, -0.5236]
    damping: 1.0
    mass: 0.1261
    centre: [0.0, 0.0022, -0.0049]
    inertia: [5e-05, 6e-05, 3e-05]
  foot:
    at: [-0.04, 0.0, -0.408]
    range: [-2.4435, -0.5236]
    damping: 1.0
    mass: 0.1498
    centre: [0.0275, 0.0, -0.0047]
    inertia: [0.00017, 0.00033, 0.00017]
achilles_rod:
  start: [0.0, -0.045, 0.0]
  end: [0.05676, -0.00345, 0.10539]
  length: 0.5012
  mass: 0.1567
plantar_rod:
  start: [0.0, 0.00791, -0.055]
  end: [0.006, -0.01484, -0.05512]
  length: 0.35012
  mass: 0.1186
sole:
  toe: [0.09262, 0.0, 0.05282]
  heel: [-0.01022, 0.0, -0.06975]
  radius: 0.02
springs: {shin: 1500.0, heel: 1250.0}
motors:
  hip_roll: {torque: 112.5, inertia: 0.038125, kp: 100.0, kd: 10.0}
  hip_yaw: {torque: 112.5, inertia: 0.038125, kp: 100.0, kd: 10.0}
  hip_pitch: {torque: 195.2, inertia: 0.09344, kp: 88.0, kd: 8.0}
  knee: {torque: 195.2, inertia: 0.09344, kp: 96.0, kd: 9.6}
  foot: {torque: 45.0, inertia: 0.01225, kp: 50.0, kd: 5.0}
