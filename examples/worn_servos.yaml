# Emulated servos that differ from the robot file's, as real ones will.
stiffness: 0.6
delay: 0.01
