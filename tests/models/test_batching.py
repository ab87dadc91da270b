import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from mmtau.models.batching import Batcher


def test_waiting_jobs_of_one_kind_share_a_batch_and_each_gets_its_own_result():
    batches = []
    busy = threading.Semaphore(2)

    def double(jobs):
        assert busy.acquire(blocking=False)
        batches.append(jobs)
        time.sleep(0.01)
        busy.release()
        return [2 * job for job in jobs]

    batcher = Batcher(double, workers=2, largest=4)
    with ThreadPoolExecutor(20) as threads:
        assert list(threads.map(lambda job: batcher.do(job, job % 2), range(200))) == list(range(0, 400, 2))
    assert max(map(len, batches)) == 4
    assert all(len({job % 2 for job in batch}) == 1 for batch in batches)


def test_a_failed_batch_raises_and_frees_its_worker():
    batcher = Batcher(lambda jobs: [1 / job for job in jobs], workers=1, largest=4)
    with pytest.raises(ZeroDivisionError):
        batcher.do(0, "kind")
    assert batcher.do(2, "kind") == 0.5
