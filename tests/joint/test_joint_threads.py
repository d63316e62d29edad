"""Fits run on one BLAS thread, and leave the caller's setting as it was."""

from threadpoolctl import ThreadpoolController

from densitylib.core.threads import one_thread


def test_the_limit_lasts_until_the_last_of_two_overlapping_fits_ends():
    blas = ThreadpoolController().select(user_api="blas")

    def threads():
        return {library["num_threads"] for library in blas.info()}

    with blas.limit(limits=2):
        before, first, second = threads(), one_thread(), one_thread()
        first.__enter__()
        with second:
            first.__exit__(None, None, None)
            assert threads() <= {1}
        assert threads() == before
