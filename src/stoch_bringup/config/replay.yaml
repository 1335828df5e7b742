# The defaults of replay.launch.py. Copy this file, change it, and give it as params_file:=FILE.
# A parameter with the name of a launch argument sets that argument, for every node.

/**:
  ros__parameters:
    robot: ""                 # a robot file; the bag's if empty
    network: false            # true lets other machines reach the graph
    view: false               # serve the browser view
    rviz: false
    tf: false

/**/player:
  ros__parameters:
    bag: ""                   # a bag's directory or file
    source: ""                # the robot's namespace, in a bag of several
    rate: 1.0                 # times as fast as recorded
    loop: false

/**/viewer:
  ros__parameters:
    port: 8080
