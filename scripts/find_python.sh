#!/usr/bin/env bash
# Print the path of the interpreter to install with, or what to install if there is none.
#
# Usage: find_python.sh [VERSION...]    the acceptable versions, in order of preference
#
# $PYTHON overrides the search. With a sourced ROS, the interpreter is the one that loads its rclpy.
set -euo pipefail

preferred_version=$(<"$(dirname "$0")/../.python-version")
(($#)) || set -- "$preferred_version" 3.13 3.12

list_candidates() {
  local version=$1
  if [[ ${PYTHON:-} ]]; then
    echo "$PYTHON"
  elif [[ ${ROS_DISTRO:-} ]]; then
    sed -n '1s/^#! *\([^ ]*\).*/\1/p' "$(command -v ros2)"
    echo /usr/bin/python3
    type -aP python3
  else
    type -aP "python$version"
    # A pyenv shim runs only the selected versions.
    compgen -G "${PYENV_ROOT:-$HOME/.pyenv}/versions/$version*/bin/python$version"
    uv python find --system "$version"
  fi
}

# The real path is the base interpreter, even if the candidate is a shim or in an active .venv.
probe='import os, sys
assert "%d.%d" % sys.version_info[:2] == sys.argv[1]
if os.environ.get("ROS_DISTRO"): import numpy, rclpy
print(os.path.realpath(sys.executable))'

for version in "$@"; do
  while read -r candidate; do
    "$candidate" -c "$probe" "$version" 2>/dev/null </dev/null && exit
  done < <(set +e; list_candidates "$version" 2>/dev/null)
done

versions=${*}
versions="Python ${versions// / or }"
if [[ ${ROS_DISTRO:-} ]]; then
  echo "stoch: ROS 2 $ROS_DISTRO is sourced, but no $versions imports its rclpy and NumPy;" \
    "install ros-$ROS_DISTRO-ros-base, or name ROS's interpreter with PYTHON=PATH"
elif [[ ${PYTHON:-} ]]; then
  echo "stoch: PYTHON=$PYTHON is not $versions"
else
  echo "stoch: found no $versions, which rclpy and onnxruntime have wheels for; install one with" \
    "'uv python install $1', 'pyenv install $1' or 'apt install python$1-venv python$1-dev'"
fi >&2
exit 1
