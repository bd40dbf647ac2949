"""One machine's part of a cluster: a Ray node with our settings, and a folder for its shards."""

import io
import os
import socket
import sys
import tempfile
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path

from hubwalk.cluster.connection import (
    OBJECT_STORE_BYTES,
    is_loopback,
    place_of,
    quiet_ray,
    require_listener,
)
from hubwalk.cluster.depot import FOLDER_VARIABLE, usual_folder
from hubwalk.core.errors import CrawlError, InputError
from hubwalk.core.threads import core_count


def run_node(
    address: str,
    *,
    is_head: bool,
    data: Path | None,
    cores: int | None,
    on_start: Callable[[], None],
) -> None:
    """It takes over the process, until a signal ends that."""
    host, port = place_of(address)
    folder = (data or usual_folder()).resolve()
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise InputError(
            f"Cannot keep shards in {folder}: {error.strerror}. Change --data."
        ) from None
    os.environ[FOLDER_VARIABLE] = str(folder)
    options = [f"--num-cpus={core_count() if cores is None else cores}", "--num-gpus=0"]
    options += f"--object-store-memory={OBJECT_STORE_BYTES}", "--disable-usage-stats"
    options += "--min-worker-port=0", "--max-worker-port=0", "--dashboard-agent-listen-port=0"
    if is_head:
        options += "--head", f"--port={port}", "--include-dashboard=false", "--no-monitor"
        own_address = _free_address(host, port)
    else:
        own_address = require_listener(host, port)
        options += [f"--address={host}:{port}"]
    with quiet_ray(on_loopback=is_loopback(host), token=None):
        os.environ["RAY_AUTH_MODE"] = "token"  # whoever gets in can run any code
        from ray._private import ray_constants, services
        from ray._private.authentication import authentication_token_setup as tokens
        from ray.scripts.scripts import start

        # Ray would take the address that leads to the internet, or on loopback refuse to join.
        ray_constants.ENABLE_RAY_CLUSTER = True
        services.get_node_ip_address = lambda address=None: own_address
        try:
            tokens.ensure_token_if_auth_enabled(create_token_if_missing=is_head)
            with redirect_stdout(_Watcher(on_start)):
                start.main([*options, "--block", "--log-style=pretty"], standalone_mode=False)
        except Exception as error:  # Ray has no base class for these
            cause = " ".join(str(error).split())[:300]
            raise CrawlError(f"The node at {address} did not start: {cause}") from None


def _free_address(host: str, port: int) -> str:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        with socket.create_server((host.strip("[]"), port), family=family) as probe:
            return str(probe.getsockname()[0])
    except OSError as error:
        raise CrawlError(
            f"Cannot listen at {host}:{port}: {error.strerror}. "
            "Give a name or an address of this machine, and a free port."
        ) from None


class _Watcher(io.StringIO):
    """Of what `ray start` prints, only that it has started, and what then goes wrong, matter."""

    def __init__(self, on_start: Callable[[], None]) -> None:
        super().__init__()
        self._on_start, self._has_started = on_start, False

    def write(self, text: str) -> int:
        if self._has_started:
            sys.stderr.write(text)
        elif "Process exit logs" in text:  # its last line
            self._has_started = True
            self._on_start()
        return len(text)
