format: 1
calibrated: true
bus: {port: /dev/stoch_servos, baud: 1250000, stiffness: 60, speed: 127, 
    max_temperature: 70.0}
imu:
  port: /dev/stoch_imu
  mounting: [-1.1181, 0.2818, -1.0199]
servos:
  fl_abduction: {id: 2, sign: 1, offset: 0.1155}
  fl_hip: {id: 11, sign: 1, offset: -0.116}
  fl_knee: {id: 25, sign: -1, offset: 0.4811}
  fr_abduction: {id: 21, sign: 1, offset: 0.1856}
  fr_hip: {id: 10, sign: 1, offset: 0.1885}
  fr_knee: {id: 4, sign: 1, offset: -0.1109}
  bl_abduction: {id: 29, sign: 1, offset: 0.2215}
  bl_hip: {id: 16, sign: -1, offset: 0.0253}
  bl_knee: {id: 23, sign: -1, offset: -0.0143}
  br_abduction: {id: 6, sign: -1, offset: 0.3894}
  br_hip: {id: 18, sign: -1, offset: -0.142}
  br_knee: {id: 26, sign: 1, offset: 0.0717}
trims: {fl: 0.0, fr: 0.0, bl: 0.0, br: 0.0}
