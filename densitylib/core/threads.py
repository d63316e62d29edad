"""Run fits on one BLAS thread.

They make thousands of small matrix products, and each waits for all its threads. When another
process is using a core, that makes a fit about ten times slower.
"""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from threading import Lock

from threadpoolctl import ThreadpoolController

_controller = cache(ThreadpoolController)
# The limit is the whole process's, so the first fit to start sets it and the last to end lifts it.
_lock, _limit, _running = Lock(), ExitStack(), 0


@contextmanager
def one_thread() -> Iterator[None]:
    global _running
    with _lock:
        if not _running:
            _limit.enter_context(_controller().limit(limits=1, user_api="blas"))
        _running += 1
    try:
        yield
    finally:
        with _lock:
            _running -= 1
            if not _running:
                _limit.close()
