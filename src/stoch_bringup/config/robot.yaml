# The defaults of robot.launch.py. Copy this file, change it, and give it as params_file:=FILE.
# A parameter with the name of a launch argument sets that argument, for every node.
# Sections for robot_state_publisher, rviz and the controllers reach those nodes unchanged.

/**:
  ros__parameters:
    robot: ""                 # a robot file; Stoch 2 if empty
    stamped_cmd_vel: false    # the type that browser and bag use; the robot takes both
    network: false            # true lets other machines reach the graph, and drive the robot
    emulate: false            # emulate the devices on pseudo-terminals
    ros2_control: false       # stock controllers replace the policy
    view: false               # serve the browser view
    rviz: false
    tf: false

/**/policy:
  ros__parameters:
    policy: velocity          # a shipped policy's name, a file or a run directory

/**/supervisor:
  ros__parameters:
    gait: ""                  # trot, walk, pace or bound; the policy's first if empty
    stand: false              # stand up at once

/**/hardware_interface:
  ros__parameters:
    hardware: ""              # the hardware file; ~/.config/stoch/hardware.yaml if empty

/**/control_bridge:
  ros__parameters:
    controller: ""            # a forward command controller to drive instead of the servos
    controller_states: /joint_states
    controller_imu: /imu_sensor_broadcaster/imu

/**/recorder:
  ros__parameters:
    record: ""                # a new directory for a bag of the whole run
    faults: ""                # the directory for the bags of faults; in ROS's log if empty

/**/viewer:
  ros__parameters:
    port: 8080

/**/display:
  ros__parameters:
    odom_tf: true             # false if robot_localization publishes odom -> base_link
