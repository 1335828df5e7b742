"""`launch_stand_in.py LIBRARY_DIRECTORY PACKAGE FILE [NAME:=VALUE ...]`: a small `ros2 launch`.

PyPI has no `launch` or `launch_ros`. This gives the launch files the few names that they use, with
upstream's behaviour. Run under `python -I -S`, it sees nothing else but LIBRARY_DIRECTORY.
"""

import logging
import os
import runpy
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace


class PackageNotFoundError(KeyError):
    pass


def get_package_prefix(package):
    for prefix in os.environ["AMENT_PREFIX_PATH"].split(":"):
        if Path(prefix, "share/ament_index/resource_index/packages", package).exists():
            return prefix
    raise PackageNotFoundError(package)


def declare_argument(name, *, default_value, description):
    def execute(context):
        context.launch_configurations.setdefault(name, default_value)

    return execute


class Node:
    def __init__(
        self, *, package, executable, namespace, parameters, arguments, remappings, **options
    ):
        self.command = [Path(get_package_prefix(package), "lib", package, executable), *arguments]
        self.command += ["--ros-args", "-r", f"__ns:=/{(namespace or '').lstrip('/')}"]
        self.command += [word for file in parameters for word in ("--params-file", file)]
        self.command += [word for old, new in remappings for word in ("-r", f"{old}:={new}")]
        self.environment = options["env"]
        self.on_exit = options["on_exit"]


def run_nodes(nodes, context):
    processes = {subprocess.Popen(node.command, env=node.environment): node for node in nodes}
    try:
        while True:
            pid = os.waitid(os.P_ALL, 0, os.WEXITED | os.WNOWAIT).si_pid
            process = next(process for process in processes if process.pid == pid)
            process.wait()
            if processes.pop(process).on_exit(process, context):
                return
    except KeyboardInterrupt:
        pass
    finally:
        for process in processes:
            process.send_signal(signal.SIGINT)
        for process in processes:
            process.wait()


def main():
    library_directory, package, file, *argv = sys.argv[1:]
    sys.path.append(library_directory)
    modules = {
        "launch": {"LaunchDescription": list, "LaunchContext": SimpleNamespace},
        "launch.actions": {
            "DeclareLaunchArgument": declare_argument,
            "OpaqueFunction": lambda *, function: function,
            "Shutdown": SimpleNamespace,
        },
        "launch.logging": {"get_logger": logging.getLogger},
        "launch_ros.actions": {"Node": Node},
        "ament_index_python.packages": {
            "get_package_prefix": get_package_prefix,
            "PackageNotFoundError": PackageNotFoundError,
        },
    }
    sys.modules.update({name: SimpleNamespace(**names) for name, names in modules.items()})
    signal.signal(signal.SIGINT, signal.default_int_handler)
    path = Path(get_package_prefix(package), "share", package, "launch", file)
    description = runpy.run_path(str(path))["generate_launch_description"]()
    configurations = dict(word.split(":=", 1) for word in argv)
    context = SimpleNamespace(argv=argv, launch_configurations=configurations, is_shutdown=False)
    try:
        run_nodes([node for action in description for node in action(context) or ()], context)
    except (ValueError, RuntimeError) as error:
        sys.exit(f"[ERROR] {error}")


if __name__ == "__main__":
    main()
