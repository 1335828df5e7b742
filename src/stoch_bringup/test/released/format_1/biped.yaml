# A biped of the class of Agility Robotics' Cassie. Metres, kilograms, seconds and radians.
#
# Sources:
#   [model]    the Oregon State Dynamic Robotics Laboratory's, in github.com/osudrl/apex
#   [xie]      Xie et al. 2018, "Feedback Control for Cassie with Deep Reinforcement Learning"
#   [assumed]  not published
format: 1
kind: biped
name: cassie-class
tick: 0.03                 # s between two actions of the policy [xie]
delay: 0.006               # s from sensing to the motors [assumed]
payload: 0.0               # kg, on top of the trunk
stand_height: 1.0          # of the hips' roll axes [model]
foot_friction: 1.0         # [model]
model: null                # your own Cassie MJCF, to simulate in place of the figures below

trunk:                     # a solid box, with the pelvis's mass and inertia [model]
  mass: 10.33
  length: 0.168            # upwards from the base
  depth: 0.170
  width: 0.267
  base: [0.0507, -0.0557]  # x and z of the middle of its underside

# The left leg, with every joint at 0; the right one is its mirror image. So each link has the
# trunk's axes: x forward, y left, z up. `at` is a link's joint, from the joint before it. `centre`
# and `inertia` are those of its mass. All from [model].
links:
  hip_roll:
    {at: [0.021, 0.135, 0], range: [-0.2618, 0.3927], damping: 1, mass: 1.82,
     centre: [-0.0443, 0, 0.0179], inertia: [0.00214, 0.00379, 0.00343]}
  hip_yaw:
    {at: [-0.07, 0, 0], range: [-0.3927, 0.3927], damping: 1, mass: 1.171,
     centre: [0, 0, -0.0343], inertia: [0.00244, 0.0028, 0.00084]}
  hip_pitch:
    {at: [0, 0, -0.09], range: [-0.8727, 1.3963], damping: 1, mass: 5.52,
     centre: [0, 0.0358, -0.0595], inertia: [0.0297, 0.0303, 0.0109]}
  knee:
    {at: [0, -0.0045, -0.12], range: [-2.8623, -0.6458], damping: 1, mass: 0.9438,
     centre: [0.0427, 0.0018, -0.0469], inertia: [0.00364, 0.00516, 0.00186]}
  shin:
    {at: [0.04741, 0, -0.06068], range: [-0.3491, 0.3491], damping: 0.1, mass: 0.577,
     centre: [0.0012, 0, -0.1834], inertia: [0.01473, 0.01471, 0.00036]}
  tarsus:
    {at: [0.02, 0, -0.43476], range: [0.8727, 2.9671], damping: 0.1, mass: 0.782,
     centre: [-0.0306, 0.0013, -0.1105], inertia: [0.0136, 0.01367, 0.00039]}
  heel_spring:
    {at: [-0.03059, -0.00092, 0.01269], range: [-0.5, 0.5], damping: 0, mass: 0.126,
     centre: [0.0311, -0.0028, 0.0748], inertia: [0.00019, 0.0002, 0.00006]}
  foot_crank:
    {at: [-0.034, -0.02275, -0.058], range: [-2.4435, -0.5236], damping: 1, mass: 0.1261,
     centre: [0, 0.0022, -0.0049], inertia: [0.00005, 0.00006, 0.00003]}
  foot:
    {at: [-0.04, 0, -0.408], range: [-2.4435, -0.5236], damping: 1, mass: 0.1498,
     centre: [0.0275, 0, -0.0047], inertia: [0.00017, 0.00033, 0.00017]}

# The rods that close a leg's two loops [model].
achilles_rod:              # from hip_pitch to heel_spring
  {start: [0, -0.045, 0], end: [0.05676, -0.00345, 0.10539], length: 0.5012, mass: 0.1567}
plantar_rod:               # from foot_crank to foot
  {start: [0, 0.00791, -0.055], end: [0.006, -0.01484, -0.05512], length: 0.35012, mass: 0.1186}

sole: {toe: [0.09262, 0, 0.05282], heel: [-0.01022, 0, -0.06975], radius: 0.02}  # [model]
springs: {shin: 1500, heel: 1250}  # N m/rad [model]

motors:                    # torque and rotor inertia at the joint [model]; PD gains [xie]
  hip_roll: {torque: 112.5, inertia: 0.038125, kp: 100, kd: 10}
  hip_yaw: {torque: 112.5, inertia: 0.038125, kp: 100, kd: 10}
  hip_pitch: {torque: 195.2, inertia: 0.09344, kp: 88, kd: 8}
  knee: {torque: 195.2, inertia: 0.09344, kp: 96, kd: 9.6}
  foot: {torque: 45, inertia: 0.01225, kp: 50, kd: 5}
