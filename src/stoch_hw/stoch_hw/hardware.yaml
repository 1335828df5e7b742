# How one robot is wired. `stoch calibrate` writes a file like this; its figures are that robot's own.
# The ids and signs here are Stoch 2's, from github.com/sashank-tirumala/stoch_tiva.
format: 1
calibrated: false            # the robot refuses to start until this is true

bus:                         # Kondo ICS 3.5 or 3.6; an adapter's echo is detected
  port: /dev/stoch_servos
  baud: 1250000              # 115200, 625000 or 1250000, as set in the servos
  stiffness: 60              # 1 to 127, written to each servo and read back
  speed: 127                 # 1 to 127, likewise
  max_temperature: 70        # Celsius; a hotter servo makes the robot sit down

imu:
  port: /dev/stoch_imu       # a BNO055; null if another node publishes imu/data_raw
  mounting: [0, 0, 0]        # its roll, pitch and yaw in base_link, in radians; with a null port, zeros use TF

# A joint's angle is sign x (the servo's angle from its centre) + offset, in radians.
servos:
  fl_abduction: {id: 6, sign: 1, offset: 0}
  fl_hip: {id: 4, sign: 1, offset: 0}
  fl_knee: {id: 5, sign: 1, offset: 0}
  fr_abduction: {id: 3, sign: -1, offset: 0}
  fr_hip: {id: 2, sign: -1, offset: 0}
  fr_knee: {id: 1, sign: -1, offset: 0}
  bl_abduction: {id: 12, sign: 1, offset: 0}
  bl_hip: {id: 10, sign: 1, offset: 0}
  bl_knee: {id: 11, sign: 1, offset: 0}
  br_abduction: {id: 9, sign: -1, offset: 0}
  br_hip: {id: 8, sign: -1, offset: 0}
  br_knee: {id: 7, sign: -1, offset: 0}

trims: {fl: 0, fr: 0, bl: 0, br: 0}  # metres added to each leg's length, up to 0.01 either way
