"""Trials on a Ray cluster. Each node needs Stoch installed, but no file of the study."""

import logging
import os
import socket
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import AbstractContextManager
from typing import Any
from urllib.parse import urlsplit

import ray
from ray.exceptions import RayError

from stoch_description.errors import StochError

RETRIES = 2
"""How often a trial starts again, on any node, if its node or process dies or is killed."""
CONNECT_TIME = 5.0


class Cluster(AbstractContextManager["Cluster"]):
    """Runs `jobs` trials at a time, each on one core; by default one for every core."""

    def __init__(self, address: str, jobs: int | None = None) -> None:
        os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
        try:
            if address != "auto":  # Ray itself would keep trying for many minutes.
                head = urlsplit(address if "//" in address else f"//{address}")
                if not head.hostname or not head.port:
                    raise ValueError("give HOST:PORT, or auto")
                socket.create_connection((head.hostname, head.port), CONNECT_TIME).close()
            ray.init(address, log_to_driver=False, logging_level=logging.ERROR)
        except (OSError, ValueError, RuntimeError, RayError) as error:
            cause = getattr(error, "strerror", None) or str(error).partition("\n")[0]
            raise StochError(f"cannot reach Ray at '{address}': {cause}") from error
        self._shutdown_lock = threading.Lock()
        self.jobs = jobs or max(1, int(ray.cluster_resources().get("CPU", 1)))

    def submit(self, function: Callable[..., Any], *arguments: Any) -> Future:
        """Start a call. Ray gives its process one thread."""
        # Unless `max_retries` is 0, Ray retries an out-of-memory kill without limit, under the
        # cluster's own `task_oom_retries`. So the retries are counted here.
        remote_function = ray.remote(num_cpus=1, max_retries=0)(function)
        first_attempt = remote_function.remote(*arguments).future()
        outcome: Future = Future()

        def run_with_retries() -> None:
            try:
                attempt = first_attempt
                for _ in range(RETRIES):
                    if attempt.exception() is None:
                        break
                    with self._shutdown_lock:  # After shutdown, `remote` would start a local Ray.
                        if ray.is_initialized():
                            attempt = remote_function.remote(*arguments).future()
                outcome.set_result(attempt.result())
            except Exception as error:
                outcome.set_exception(error)

        threading.Thread(target=run_with_retries, daemon=True).start()
        return outcome

    def __exit__(self, *error: object) -> None:
        with self._shutdown_lock:
            ray.shutdown()
