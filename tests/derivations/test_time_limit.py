import time
from contextlib import suppress

import pytest

from symirt.symbolic.time_limit import OutOfTime, time_limit


def spin():
    for _ in range(3000):
        time.sleep(0.01)


def test_the_limit_holds_even_if_its_first_exception_is_lost():
    with pytest.raises(OutOfTime), time_limit(0.05):
        with suppress(OutOfTime):
            spin()
        spin()
