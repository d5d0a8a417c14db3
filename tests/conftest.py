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
