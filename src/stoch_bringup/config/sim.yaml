# The defaults of sim.launch.py. Copy this file, change it, and give it as params_file:=FILE.
# A parameter with the name of a launch argument sets that argument, for every node.
# Sections for robot_state_publisher, rviz and the controllers reach those nodes unchanged.

/**:
  ros__parameters:
    robot: ""                 # a robot file; Stoch 2 if empty
    stamped_cmd_vel: false    # the type that keys, browser and bag use; the robot takes both
    network: false            # true lets other machines reach the graph
    fast: false               # lockstep: as fast as possible, and repeatable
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
    tour: false               # drive a short tour until someone takes over
    # cmd: [0.3, 0.0, 0.0]    # or drive at this velocity: m/s, m/s and rad/s

/**/mujoco_sim:
  ros__parameters:
    headless: false
    duration: 0.0             # seconds to walk; no end if 0
    seed: 0
    slope: 0.0                # degrees; positive is uphill
    friction: 0.0             # the sliding coefficient; the robot file's if 0
    rolling_friction: 0.0     # metres
    payload: 0.0              # kilograms
    push: 0.0                 # newtons, every 3 to 5 s
    roughness: 0.0            # the height of random bumps, in metres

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
