import multiprocessing
import os
import sys
from pathlib import Path

import pytest
from hypothesis import settings

ROOT = Path(__file__).parent.parent

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# Earlier tests leave idle threads, beside which the algebra would spawn a process for every job.
if sys.platform == "linux":
    multiprocessing.set_start_method("fork", force=True)

# The starts of the names of tests that run only with `pytest -m long`. Each has a quicker sibling,
# but for the last, whose check is also a step of .ci/run.
LONG = (
    "test_baum_reaches_the_best_known_on_shuffled_data",
    "test_integration_with_500_items[baum",
    "test_intervals_cover[level_variability]",
    "test_intervals_cover[ggum]",
    "test_intervals_cover[bum]",
    "test_posteriors_are_near_the_estimates[level_variability]",
    "test_sparse_and_dense_routes_agree[bum]",
    "test_well_fitting_items_are_flagged_at_the_stated_rate[brm-5-30]",
    "test_axes_that_are_used_again_keep_nothing_of_the_plot_before[level_variability]",
    "test_output_is_the_same_under_any_hash_seed",
    "test_the_committed_code_and_page_are_what_the_derivations_give",
)


def pytest_itemcollected(item):
    if item.name.startswith(LONG):
        item.add_marker(pytest.mark.long)


@pytest.fixture(scope="session")
def data():
    """The path of a real data set. They are other people's, and are kept beside the checkout."""

    def find(name):
        path = ROOT.parent / "shared" / "data" / name
        if not path.exists():
            # In CI a skipped reference would pass unnoticed.
            (pytest.fail if os.environ.get("CI") else pytest.skip)(
                f"{name} is not in ../shared/data"
            )
        return path

    return find


@pytest.fixture
def forked(monkeypatch):
    """So that a patch reaches the algebra's process, which is spawned once JAX is imported."""
    if sys.platform != "linux":
        pytest.skip("forking is not safe here")
    monkeypatch.setattr("symirt.time_limit._context", lambda: multiprocessing.get_context("fork"))
