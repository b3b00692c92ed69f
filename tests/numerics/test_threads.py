import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from stablenets.numerics.threads import one_blas_thread


def blas_threads():
    return {info["num_threads"] for info in threadpool_info() if info["user_api"] == "blas"}


@pytest.fixture(autouse=True)
def two_threads():
    def set_threads(count):  # from a thread that ends, so that it keeps no hold on threadpoolctl
        with ThreadPoolExecutor(1) as pool:
            pool.submit(threadpool_limits, count, "blas").result()

    before = max(blas_threads(), default=1)
    set_threads(2)
    if blas_threads() != {2}:
        pytest.skip("this BLAS has no threads that the whole process shares")
    yield
    set_threads(before)


def test_the_limit_nests_and_is_undone_after_an_error():
    with pytest.raises(KeyError), one_blas_thread():
        with one_blas_thread():
            assert blas_threads() == {1}
        assert blas_threads() == {1}
        raise KeyError
    assert blas_threads() == {2}


def test_the_limit_holds_until_the_last_thread_leaves():
    entered, may_leave = threading.Event(), threading.Event()

    @one_blas_thread()
    def stay():
        entered.set()
        may_leave.wait()

    other = threading.Thread(target=stay)
    with one_blas_thread():
        other.start()
        entered.wait()
    while_it_stays = blas_threads()
    may_leave.set()
    other.join()
    assert (while_it_stays, blas_threads()) == ({1}, {2})
