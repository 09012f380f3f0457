"""Against a real `dask scheduler` and `dask worker` processes on loopback."""

import contextlib
import json
import socket
import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from piratedsl import InputError, run_tournament, train

distributed = pytest.importorskip("distributed")
DASK = [sys.executable, "-m", "dask"]
LOCAL_ONLY = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    home, processes = tmp_path_factory.mktemp("dask"), []

    def start(*arguments):
        command = [*DASK, *arguments, *LOCAL_ONLY, "--scheduler-file", "scheduler.json"]
        processes.append(subprocess.Popen(command, cwd=home, stderr=subprocess.DEVNULL))

    try:
        start("scheduler", "--port", "0")
        for _ in range(2):
            start("worker", "--nthreads", "1", "--no-nanny", "--local-directory", ".")
        address, deadline = None, time.monotonic() + 90
        while not address and time.monotonic() < deadline:
            with contextlib.suppress(OSError, ValueError):
                address = json.loads((home / "scheduler.json").read_text())["address"]
            time.sleep(0.1)
        with distributed.Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=90)
        yield address, processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_a_cluster_gives_the_local_results_without_shared_files(cluster, sim, tmp_path):
    (tmp_path / "house.yaml").write_text("extends: crows-nest\nparams:\n  rounds: 3")
    (tmp_path / "limits.py").write_text("AT = 8")
    (tmp_path / "mine.py").write_text(
        "from limits import AT\nchoose = lambda view, actions: actions[view.booty < AT]"
    )
    (tmp_path / "crasher.py").write_text("import ctypes\nchoose = lambda *_: ctypes.string_at(0)")
    command = ["tourney", "--rules", "house.yaml", "--games", 3000, "--seed", 1, "--format", "json"]
    command += ["--bot", "mine.py", "--bot", "random", "--bot", "crasher.py"]
    there = sim(*command, "--scheduler", cluster[0])
    assert there.stdout == sim(*command).stdout
    assert "crasher was withdrawn" in there.stderr


def test_a_cluster_trains_and_plays_the_local_expert(cluster, tmp_path):
    rules = Path(__file__).parents[1] / "expert/climb.yaml"
    there = train(rules, effort=0.001, out=tmp_path / "there", scheduler=cluster[0])
    here = train(rules, effort=0.001, out=tmp_path / "here", jobs=1)
    assert (tmp_path / "there").read_bytes() == (tmp_path / "here").read_bytes()
    assert there.standings.to_json() == here.standings.to_json()


def test_a_worker_with_another_version_is_named(cluster):
    import piratedsl

    with distributed.Client(cluster[0]) as client:
        odd = next(iter(client.nthreads()))
        change = "import piratedsl; piratedsl.__version__ = {!r}".format
        client.run(exec, change("0.0.1"), {}, workers=[odd])
        try:
            with pytest.raises(InputError, match=f"worker at {odd} has piratedsl 0.0.1"):
                run_tournament("crows-nest", scheduler=cluster[0])
        finally:
            client.run(exec, change(piratedsl.__version__), {}, workers=[odd])


def test_a_worker_killed_midway_changes_nothing(cluster, tmp_path):
    address, workers = cluster
    loads = tmp_path / "loads"
    loads.touch()
    (tmp_path / "slow.py").write_text(
        f"import time\nopen({str(loads)!r}, 'a').write('.')\n"
        f"while 20 < len(open({str(loads)!r}).read()) < 99: time.sleep(0.01)\n"
        "choose = lambda view, actions: view.rng.choice(actions)"
    )

    def kill_one():
        while loads.stat().st_size <= 20:
            time.sleep(0.01)
        time.sleep(0.3)
        workers[0].kill()
        loads.write_text("." * 99)

    threading.Thread(target=kill_one, daemon=True).start()
    run = {"rules": "mutiny", "bots": [tmp_path / "slow.py", "hold"], "games": 3200, "seed": 2}
    there = run_tournament(**run, scheduler=address)
    assert workers[0].wait(5) != 0
    assert there.to_json() == run_tournament(**run, jobs=1).to_json()


def test_an_unreachable_scheduler_is_explained(sim):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{deaf.getsockname()[1]}"
        done = sim("tourney", "--rules", "mutiny", "--scheduler", address, code=2)
    assert done.stderr.startswith(f"Cannot reach a Dask scheduler at {address}")
    assert "Traceback" not in done.stderr
