"""Refits are counted where somebody watches, and nowhere else."""

import io
import re
from contextlib import redirect_stderr
from functools import partialmethod

import joblib
import pytest
from tqdm import tqdm

from tests.support import small_fit


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Notebook(io.StringIO):
    __module__ = "ipykernel.iostream"


@pytest.fixture(autouse=True)
def _every_step_drawn(monkeypatch):
    monkeypatch.setattr(tqdm, "__init__", partialmethod(tqdm.__init__, mininterval=0))


def counts_shown(stream, **options):
    with redirect_stderr(stream):
        small_fit("rasch")[1].bootstrap(3, rng=0, **options)
    return [int(done) for done in re.findall(r"Refits: (\d) of 3", stream.getvalue())]


@pytest.mark.parametrize("stream", [Terminal, Notebook])
def test_each_refit_is_counted(stream):
    assert counts_shown(stream()) == [0, 1, 2, 3]


@pytest.mark.parametrize("backend", ["threading", "multiprocessing"])
def test_refits_in_workers_are_counted(backend):
    with joblib.parallel_config(backend):
        assert counts_shown(Terminal(), n_jobs=2) == [0, 1, 2, 3]


def test_redirected_output_stays_empty(capsys):
    small_fit("rasch")[1].bootstrap(3, rng=0)
    assert capsys.readouterr() == ("", "")
