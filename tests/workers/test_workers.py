import os
import time

import pytest

from piratedsl import PirateError
from piratedsl.workers.factory import open_pool
from piratedsl.workers.pool import CallJob


def test_workers_are_long_lived_and_results_keep_their_order():
    with open_pool(2, preload=()) as pool:
        jobs = [CallJob(time.sleep, (0.2,)), *(CallJob(os.getpid) for _ in range(30))]
        first, *rest = pool.map(jobs)
    assert first == (jobs[0], None)
    assert len({pid for _, pid in rest} - {os.getpid()}) in (1, 2)


def test_an_unwanted_job_is_dropped_midway():
    unwanted = []
    with open_pool(2, preload=()) as pool:
        endless = CallJob(time.sleep, (3600,))
        jobs = [CallJob(abs, (-1,)), endless, CallJob(abs, (-3,))]
        values = []
        for _, value in pool.map(jobs, lambda job: job not in unwanted):
            values.append(value)
            unwanted.append(endless)
    assert values == [1, 3]


def test_a_job_that_always_kills_its_worker_is_reported_and_the_pool_goes_on():
    with open_pool(1, preload=()) as pool:
        with pytest.raises(PirateError, match="died 3 times in a row, last with exit code 7"):
            pool.run(CallJob(os._exit, (7,)))
        assert pool.run(CallJob(abs, (-2,))) == 2
