"""The manual's set-up of nginx, run on loopback."""

import re
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path

from tests.league.helpers import served, wait_for
from tests.programs import program

MANUAL = Path(__file__).parents[3] / "docs" / "how-to" / "league-organisers.md"
SELF_SIGNED = (
    "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=league "
    "-addext subjectAltName=IP:127.0.0.1 -keyout league.key -out league.pem"
)
# What a system's own nginx.conf would hold, for one process that writes only in its folder.
MAIN_FILE = """
daemon off; master_process off; pid nginx.pid; events {{}}
http {{
    access_log off;
    client_body_temp_path body; proxy_temp_path proxy;
    fastcgi_temp_path unused; scgi_temp_path unused; uwsgi_temp_path unused;
    {site}
}}
"""


@contextmanager
def behind_nginx(folder):
    """The public address of a real `league serve`, and the certificate to trust for it."""
    nginx, openssl = program("nginx"), program("openssl")
    subprocess.run([openssl, *SELF_SIGNED.split()], cwd=folder, check=True, capture_output=True)
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    public = f"https://127.0.0.1:{port}/league"
    with served(folder, "--public-url", public) as (private, _):
        [site] = re.findall(r"(?s)```nginx\n(.*?)```", MANUAL.read_text(encoding="utf-8"))
        for written, here in {
            "listen 443": f"listen 127.0.0.1:{port}",
            "/etc/ssl/example.org.pem": "league.pem",
            "/etc/ssl/private/example.org.key": "league.key",
            "http://127.0.0.1:8000": private.removesuffix("/league"),
        }.items():
            assert written in site
            site = site.replace(written, here)
        (folder / "nginx.conf").write_text(MAIN_FILE.format(site=site))
        with subprocess.Popen([nginx, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as proxy:
            try:
                wait_for(lambda: proxy.poll() is not None or (folder / "nginx.pid").exists())
                assert proxy.returncode is None
                yield public, folder / "league.pem"
            finally:
                proxy.terminate()
