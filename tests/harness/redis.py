"""A real Redis server of the tests' own, on a free loopback port."""

import shutil
import socket
import subprocess
import time

import pytest

SECONDS = 60  # only so that a hang ends


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class RedisServer:
    def __init__(self, folder, *, password=None, keeps_data=True):
        self._redis = pytest.importorskip("redis")
        self._program = shutil.which("redis-server") or shutil.which("valkey-server")
        if self._program is None:
            pytest.skip("redis-server is not installed")
        self.port = free_port()
        self.url = f"redis://{f':{password}@' if password else ''}127.0.0.1:{self.port}/0"
        self.client = self._redis.Redis.from_url(self.url, decode_responses=True)
        self._words = ["--bind", "127.0.0.1", "--port", str(self.port), "--dir", str(folder), "--save", ""]
        self._words += ["--appendonly", "yes" if keeps_data else "no", "--requirepass", password or ""]
        self.start()

    def start(self):
        self._process = subprocess.Popen([self._program, *self._words], stdout=subprocess.DEVNULL)
        deadline = time.monotonic() + SECONDS
        while not self._answers():
            assert self._process.poll() is None and time.monotonic() < deadline, "redis-server did not start"
            time.sleep(0.02)

    def kill(self):
        self._process.kill()
        self._process.wait()

    def _answers(self):
        try:
            return self.client.dbsize() >= 0
        except self._redis.ConnectionError:
            return False
