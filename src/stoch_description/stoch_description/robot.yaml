# Stoch 2, built at the Indian Institute of Science. Metres, kilograms, seconds and radians.
#
# Sources:
#   [paper]    Kolathaya et al., "Trajectory based Deep Policy Search for Quadrupedal Walking"
#   [models]   github.com/StochLab/SlopedTerrainLinearPolicy, github.com/ZhongKang97/pybRL
#   [firmware] github.com/sashank-tirumala/stoch_tiva
#   [assumed]  not published; measure it on your robot
format: 1
name: stoch2
rate: 200                    # Hz, the control loop [firmware]
mass: 4.0                    # in all; the trunk takes what the legs leave [models: 3.4 to 5.2]

trunk:
  size: [0.37, 0.16, 0.06]   # length [models]; width and height [assumed]
  front: 0.134               # x of the front and back abduction axes [models]
  back: -0.137
  side: 0.115                # their distance from the centre line [models]
  axis_height: 0.007         # their z [models]

# All four legs face the same way. In a leg's plane x points forward and y up, from the hip motor's
# pivot, and angles run from x towards y.
leg:
  hip_pivot: [-0.0175, -0.0385]  # from the abduction axis [models]
  knee_pivot: [0.035, 0.0]       # from the hip pivot [models]
  upper: 0.120                   # hip pivot to elbow [paper]
  lower: 0.15015                 # elbow to foot, in a straight line [models]
  crank: 0.040                   # [paper]
  rod: 0.15501                   # [paper, models]
  rod_joint: 0.040               # from the elbow to where the rod joins the lower link [models]
  rod_joint_angle: -0.2532       # of that joint, off the elbow-to-foot line [models]
  hip_zero: -2.356194490192345   # direction of the upper link at hip angle 0: -135 deg [models]
  knee_zero: -1.2217304763960306 # direction of the crank at knee angle 0: -70 deg [models]
  hip_range: [-0.78, 0.78]       # [paper]
  knee_range: [-1.22, 1.22]      # [paper]
  abduction_range: [-0.5, 0.5]   # [assumed]; null for legs without abduction motors
  foot_radius: 0.012             # [models]
  foot_friction: 0.8             # [models: 0.6 to 1.0]
  masses: {module: 0.277, upper: 0.05, lower: 0.05, crank: 0.03, rod: 0.05}  # [models]

  # Where a foot may be sent: a sector that fits inside the safe zone of [firmware].
  workspace:
    min_depth: 0.145         # below the hip pivot
    max_length: 0.245        # from the hip pivot
    max_angle: 0.432         # either side of straight down
  stand: [0.0, -0.21]        # the foot when standing [assumed]
  sit: [0.0, -0.145]         # the foot in a crouch; from there the robot sinks to its lowest pose [assumed]

motor:                       # Kondo KRS-6003
  stall_torque: 6.57         # [paper]
  no_load_speed: 4.76        # [a third-party listing, not the maker's data]
  stiffness: 50.0            # N m/rad, of the servo's own position loop [assumed]
  damping: 1.38              # N m s/rad: the back-EMF, stall_torque / no_load_speed [assumed]
  inertia: 0.01              # kg m^2, reflected through the gears [assumed]
  gear_damping: 0.05         # N m s/rad, all that resists when limp [assumed]
  resolution: 0.000589       # one step of the angle reading: 270 deg / 8000 [firmware]
  max_rate: 10.0             # rad/s, the fastest that a set-point may move [assumed]
  delay: 0.0                 # s, before it acts on a set-point, beyond the loop's own [assumed]

pd: {kp: 30.0, kd: 0.3}      # equation 1 [paper]

imu:                         # at the trunk's centre, with the trunk's axes
  rate: 100                  # Hz [assumed]
  gyro_noise: 0.003          # rad/s, standard deviation of a sample [assumed]
  gyro_bias: 0.02            # rad/s, the most on each axis [assumed]
  accelerometer_noise: 0.05  # m/s^2 [assumed]
