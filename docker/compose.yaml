# The host's network lets the host's own ROS tools reach the graph on loopback.
x-common: &common
  network_mode: host
  init: true
  ulimits: {rtprio: 45}

x-build: &build
  context: ..
  args:
    ROS_DISTRO: ${ROS_DISTRO:-jazzy}

services:
  desktop:
    <<: *common
    build: {<<: *build, dockerfile: docker/desktop.Dockerfile}
    environment: [DISPLAY]
    volumes:
      - /tmp/.X11-unix:/tmp/.X11-unix:ro
      - ../runs:/stoch/runs

  robot:
    <<: *common
    build: {<<: *build, dockerfile: docker/robot.Dockerfile}
    devices: [/dev/stoch_servos, /dev/stoch_imu]
    volumes:
      - ~/.config/stoch:/root/.config/stoch  # The calibration.
      - ~/.ros/log:/root/.ros/log            # The bags of faults.
    stop_grace_period: 20s
    restart: "no"  # After a fault, a person decides.
