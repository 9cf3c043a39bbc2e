"""The short form of the refresh's property test. benchmarks/histories.py is the long one."""

import pytest

from tests.harness.histories import History


@pytest.mark.parametrize("seed", range(3))
def test_the_change_feeds_give_the_export_and_that_is_the_truth(shell, seed):
    History(seed, shell).check()
