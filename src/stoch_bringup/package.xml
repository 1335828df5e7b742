<?xml version="1.0"?>
<?xml-model href="http://download.ros.org/schema/package_format3.xsd" schematypens="http://www.w3.org/2001/XMLSchema"?>
<package format="3">
  <name>stoch_bringup</name>
  <version>0.1.0</version>
  <description>The node graph, the launch files and the stoch command.</description>
  <maintainer email="stoch@example.org">The Stoch project</maintainer>
  <license>Apache-2.0</license>

  <!-- `make setup` installs the Python packages that rosdep does not have. -->
  <exec_depend>ament_index_python</exec_depend>
  <exec_depend>builtin_interfaces</exec_depend>
  <exec_depend>diagnostic_msgs</exec_depend>
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>launch</exec_depend>
  <exec_depend>launch_ros</exec_depend>
  <exec_depend>nav_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-yaml</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>robot_state_publisher</exec_depend>
  <exec_depend>ros2launch</exec_depend>
  <exec_depend>rosgraph_msgs</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>std_srvs</exec_depend>
  <exec_depend>stoch_bayes</exec_depend>
  <exec_depend>stoch_description</exec_depend>
  <exec_depend>stoch_gait</exec_depend>
  <exec_depend>stoch_hw</exec_depend>
  <exec_depend>stoch_rl</exec_depend>
  <exec_depend>stoch_sim</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>
  <exec_depend>visualization_msgs</exec_depend>
  <!-- A robot needs neither rviz2 nor ros2_control, so docker/desktop.Dockerfile lists those. -->

  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
