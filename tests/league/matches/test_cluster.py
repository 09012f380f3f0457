"""`--scheduler`, on a real Dask cluster on loopback."""

import errno

import pytest

from piratedsl import InputError
from piratedsl.league.league import League
from tests.league.helpers import enter, holding, new_league, query

distributed = pytest.importorskip("distributed")
pytestmark = pytest.mark.usefixtures("can_isolate")


@pytest.fixture
def cluster(tmp_path):
    """Its one worker is a thread of this process."""
    on_loopback = {"host": "127.0.0.1", "dashboard_address": None, "protocol": "tcp://"}
    with distributed.LocalCluster(
        n_workers=1, threads_per_worker=1, processes=False, local_directory=tmp_path, **on_loopback
    ) as cluster:
        yield cluster


@pytest.fixture
def club(tmp_path):
    """A league with a waiting bot, which makes the file `ran` if it can."""
    new_league(folder := tmp_path / "club", lineup_games=200)
    touch = f"try: open({str(tmp_path / 'ran')!r}, 'w')\nexcept OSError: pass\n"
    enter(folder, "Polly", touch + holding(8), tried=False)
    return folder


def test_a_worker_isolates_bots_and_gives_the_local_results(cluster, club, tmp_path, sim):
    League(club).back_up(tmp_path / "copy")
    there = sim("league", "run", "copy", "--scheduler", cluster.scheduler_address)
    assert there.stdout.strip() == repr(League(club).run(jobs=1))
    assert not (tmp_path / "ran").exists()


def test_a_worker_that_cannot_isolate_bots_refuses_them(cluster, club, tmp_path):
    def take_landlock_away():
        import pyseccomp

        this_thread = pyseccomp.SyscallFilter(pyseccomp.ALLOW)
        this_thread.add_rule(pyseccomp.ERRNO(errno.ENOSYS), 444)
        this_thread.load()

    with cluster.get_client() as client:
        client.submit(take_landlock_away).result()
    with pytest.raises(InputError, match="cannot be isolated"):
        League(club).run(scheduler=cluster.scheduler_address)
    assert query(club, "SELECT state FROM versions WHERE id = 3") == [("pending",)]
    assert not (tmp_path / "ran").exists()
    assert League(club, trust_bots=True).run(scheduler=cluster.scheduler_address).games == 600
    assert (tmp_path / "ran").exists()
