# Everything: the simulator, training, rviz2 and ros2_control. For amd64 or arm64.
# jazzy or lyrical. The base image sets a variable of the same name.
ARG ROS_DISTRO=jazzy
FROM ros:${ROS_DISTRO}-ros-base
SHELL ["/bin/bash", "-o", "pipefail", "-c"]

# ROS's packages cannot be pinned: its repository keeps only the newest of each.
# hadolint ignore=DL3008
RUN apt-get update && apt-get install -y --no-install-recommends \
        g++ libegl1 libgl1-mesa-dri make python3-dev python3-venv \
        "ros-${ROS_DISTRO}-joint-state-topic-hardware-interface" \
        "ros-${ROS_DISTRO}-robot-state-publisher" \
        "ros-${ROS_DISTRO}-ros2-control" \
        "ros-${ROS_DISTRO}-ros2-controllers" \
        "ros-${ROS_DISTRO}-rviz2" \
        "ros-${ROS_DISTRO}-teleop-twist-keyboard" \
    && rm -rf /var/lib/apt/lists/*

WORKDIR /stoch
COPY . .
ENV PIP_NO_CACHE_DIR=1 UV_NO_CACHE=1
# hadolint ignore=SC1090
RUN . "/opt/ros/${ROS_DISTRO}/setup.bash" && make setup build

STOPSIGNAL SIGINT
ENTRYPOINT ["/stoch/docker/entrypoint.sh"]
CMD ["ros2", "launch", "stoch_bringup", "sim.launch.py", "rviz:=true", "headless:=true"]
