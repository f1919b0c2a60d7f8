"""One real Ray cluster of two nodes, on loopback. Every chat in these tests is invented."""

import secrets
from contextlib import suppress
from ipaddress import ip_address
from tempfile import TemporaryDirectory

import psutil
import pytest
import ray
from ray.cluster_utils import Cluster

from empathkit.api.ray_connection import NO_EXTRAS, keeping_to_itself


@pytest.fixture(scope="module")
def ray_folder():
    # pytest's own folders are too deep for the names of Ray's sockets.
    with TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as environment:
        environment.setenv("RAY_TMPDIR", folder)
        environment.setenv("RAY_AUTH_TOKEN", secrets.token_hex())
        yield folder


@pytest.fixture(scope="module")
def cluster(ray_folder):
    """This process stays connected to it, which saves each test some seconds."""
    with keeping_to_itself():
        cluster = Cluster()
        try:
            for _ in range(2):
                cluster.add_node(num_cpus=1, memory=3 * 10**9, **NO_EXTRAS)
            ray.init(cluster.address, log_to_driver=False)
            yield cluster
        finally:
            ray.shutdown()
            cluster.shutdown()


@pytest.fixture
def survey():
    """A process and all under it: their titles, and the hosts of their network sockets."""

    def survey(root):
        titles, listening, reached = {}, set(), set()
        for process in [root, *root.children(recursive=True)]:
            with suppress(psutil.NoSuchProcess):
                titles[process] = " ".join(process.cmdline())
                for each in process.net_connections():
                    host = ip_address((each.raddr or each.laddr).ip)
                    host = getattr(host, "ipv4_mapped", None) or host
                    (reached if each.raddr else listening).add(host)
        return titles, listening, reached

    return survey
