# The robot's nodes alone, for amd64 or arm64: no torch and no MuJoCo.
# jazzy or lyrical. The base image sets a variable of the same name.
ARG ROS_DISTRO=jazzy
FROM ros:${ROS_DISTRO}-ros-core
SHELL ["/bin/bash", "-o", "pipefail", "-c"]

# vqf has no wheel for arm64 or Python 3.14, so it needs g++ and python3-dev.
# ROS's packages cannot be pinned: its repository keeps only the newest of each.
# hadolint ignore=DL3008
RUN apt-get update && apt-get install -y --no-install-recommends \
        g++ make python3-dev python3-venv "ros-${ROS_DISTRO}-robot-state-publisher" \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /stoch
COPY . .
ENV PIP_NO_CACHE_DIR=1 UV_NO_CACHE=1
# hadolint ignore=SC1090
RUN . "/opt/ros/${ROS_DISTRO}/setup.bash" && make build

# Launch passes SIGINT on, and waits while the robot sits down.
STOPSIGNAL SIGINT
ENTRYPOINT ["/stoch/docker/entrypoint.sh"]
CMD ["ros2", "launch", "stoch_bringup", "robot.launch.py"]
