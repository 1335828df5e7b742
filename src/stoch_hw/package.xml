<?xml version="1.0"?>
<?xml-model href="http://download.ros.org/schema/package_format3.xsd" schematypens="http://www.w3.org/2001/XMLSchema"?>
<package format="3">
  <name>stoch_hw</name>
  <version>0.1.0</version>
  <description>The servo bus, the IMU, calibration, ros2_control, and emulators of the devices.</description>
  <maintainer email="stoch@example.org">The Stoch project</maintainer>
  <license>Apache-2.0</license>

  <!-- `make setup` installs the Python packages that rosdep does not have. -->
  <exec_depend>geometry_msgs</exec_depend>
  <exec_depend>python3-numpy</exec_depend>
  <exec_depend>python3-serial</exec_depend>
  <exec_depend>rclpy</exec_depend>
  <exec_depend>sensor_msgs</exec_depend>
  <exec_depend>std_msgs</exec_depend>
  <exec_depend>stoch_description</exec_depend>
  <exec_depend>stoch_gait</exec_depend>
  <exec_depend>stoch_sim</exec_depend>
  <exec_depend>tf2_msgs</exec_depend>

  <test_depend>python3-pytest</test_depend>

  <export>
    <build_type>ament_python</build_type>
  </export>
</package>
