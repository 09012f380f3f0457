import signal
import subprocess
import sys
from contextlib import contextmanager
from http.client import HTTPConnection
from json import dumps, loads
from pathlib import Path
from urllib.parse import urlsplit

import attrs
import pytest


@attrs.frozen
class Studio:
    folder: Path
    address: str
    process: subprocess.Popen

    def send(self, route, body=None, headers=None):
        connection = HTTPConnection(urlsplit(self.address).netloc, timeout=120)
        headers = {"Content-Type": "application/json"} | (headers or {})
        connection.request(
            "POST" if body is not None else "GET", route, body and dumps(body), headers
        )
        return connection

    def ask(self, route, status=200, **body):
        response = self.send(f"/api/{route}", {"file": "mine.yaml", **body}).getresponse()
        answer = loads(response.read())
        assert response.status == status, answer
        return answer


@pytest.fixture(scope="session")
def serving():
    @contextmanager
    def serve(folder, *arguments):
        command = [sys.executable, "-m", "piratedsl", "studio", "--no-browser", *arguments]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
            try:
                yield Studio(folder, process.stdout.readline().split()[-1], process)
            finally:
                process.send_signal(signal.SIGINT)
        assert process.returncode == 0

    return serve


@pytest.fixture(scope="session")
def running_studio(serving, tmp_path_factory):
    folder = tmp_path_factory.mktemp("outer") / "house rules"
    folder.mkdir()
    with serving(folder, "--port", "0") as studio:
        yield studio


@pytest.fixture
def studio(running_studio):
    """A server that the tests share, with an empty folder."""
    yield running_studio
    for path in sorted(running_studio.folder.rglob("*"), reverse=True):
        path.rmdir() if path.is_dir() and not path.is_symlink() else path.unlink()
