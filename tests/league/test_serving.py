"""A real server: under load, on a full disk, and killed."""

import contextlib
import json
import re
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.request import Request, urlopen

import pytest

from piratedsl import InputError, PirateError
from piratedsl.league.archive import Archive
from piratedsl.league.client import RemoteLeague
from piratedsl.league.league import League
from tests.league.helpers import holding, new_league, query, served, tokens_for, wait_for


def test_an_address_with_no_league_is_explained(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as other:
        remote = RemoteLeague(f"http://127.0.0.1:{other.getsockname()[1]}")

        def answer():
            with other.accept()[0] as connection:
                connection.recv(9999)
                connection.sendall(b"HTTP/1.0 200 OK\r\n\r\n<html>")

        threading.Thread(target=answer).start()
        with pytest.raises(InputError, match="does not answer as a league"):
            remote.standings()
    with pytest.raises(PirateError, match="cannot reach"):
        remote.standings()


def descendants(pid):
    lists = Path(f"/proc/{pid}/task").glob("*/children")
    children = [child for each in lists for child in each.read_text().split()]
    return [each for child in children for each in (child, *descendants(child))]


def state(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
    except OSError:
        return "Z"


def is_a_running_bot(pid):
    limits = Path(f"/proc/{pid}/limits").read_text()
    return state(pid) == "R" and re.search(r"Max processes +0 ", limits)


@pytest.mark.usefixtures("can_isolate")
def test_a_full_disk_refuses_an_upload_and_kill_9_keeps_an_accepted_one(tmp_path):
    import resource

    [token] = tokens_for(new_league(tmp_path, house=["random"], start_seconds=600), "Anne")
    (big := tmp_path / "big.py").write_text(holding(8) + "#" * 200_000)
    unlimited = resource.RLIM_INFINITY
    with served(tmp_path) as (url, server):
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (150_000, unlimited))
        with pytest.raises(PirateError, match="out of order"):
            RemoteLeague(url, token).submit(big)
        resource.prlimit(server.pid, resource.RLIMIT_FSIZE, (unlimited, unlimited))
        assert RemoteLeague(url, token).submit(big).version == 1
        wait_for(lambda: not Archive(tmp_path).missing())
        bearer = {"Authorization": f"Bearer {token}"}
        urlopen(Request(f"{url}/api/submissions?name=spin", b"while True: pass", bearer)).close()

        def spinning():
            with contextlib.suppress(OSError):  # a process ended as it was being listed
                every = descendants(server.pid)
                return any(map(is_a_running_bot, every)) and every

        started = wait_for(spinning)
        server.kill()
    wait_for(lambda: all(state(pid) == "Z" for pid in started), seconds=30)
    assert query(tmp_path, "SELECT state FROM versions WHERE id > 1") == [("active",), ("pending",)]


@pytest.mark.usefixtures("can_isolate")
def test_twenty_entrants_submit_at_once_during_a_run(sim, tmp_path):
    folder = tmp_path / "club"
    league = new_league(folder, lineup_games=10**8, start_seconds=1)
    tokens = tokens_for(league, *(f"entrant {number}" for number in range(20)))
    sources = ["while True: pass", *(holding(3 + number % 9) for number in range(1, 20))]
    together = threading.Barrier(20)

    def submit(number):
        (file := tmp_path / f"bot{number}.py").write_text(sources[number])
        together.wait()
        return RemoteLeague(url, tokens[number]).submit(file)

    with served(folder, "--public-url", "https://example.org/league") as (url, server):
        wait_for(lambda: league.standings().games)
        with ThreadPoolExecutor(20) as entrants:
            submissions = list(entrants.map(submit, range(20)))
        assert [each.state for each in submissions] == ["rejected"] + ["active"] * 19
        wait_for(lambda: all(row.games for row in league.standings().rows))
        league.back_up(tmp_path / "copy")
        assert url.endswith("/league")
        shown = json.loads(sim("league", "standings", url, "--format=json").stdout)
        again = sim("league", "submit", url, "bot1.py", env={"PIRATEDSL_TOKEN": tokens[1]})
        assert "Version 2 of bot1 passed" in again.stdout
        server.kill()
    assert len(shown["standings"]) == 21
    assert Archive(folder).missing()
    for kept in (folder, tmp_path / "copy"):
        stored = {row["bot"]: row["source"] for row in League(kept).export(sources=True).records()}
        assert [stored[f"bot{number}"] for number in range(20)] == sources
