"""The report's pictures."""

import base64
import io

import matplotlib.style
import numpy as np
import pytest
from PIL import Image

import symirt
from symirt.progress import quiet
from symirt.report import gallery
from tests.support import small_fit


def pictures(fit):
    return gallery.pictures(fit._study, list(fit.items.index), quiet)


@pytest.mark.parametrize("model", ["bum", "level_variability", "grouped"])
def test_axes_that_are_used_again_keep_nothing_of_the_plot_before(model, awkward, monkeypatch):
    fit = awkward if model == "grouped" else small_fit(model)[1]
    reused = pictures(fit)
    monkeypatch.setattr(gallery, "_Figures", lambda: gallery._new_figure)
    assert [a.heading for a, b in zip(reused, pictures(fit), strict=True) if a != b] == []


def test_a_picture_is_the_plot_on_white_paper():
    fit = symirt.from_items("rasch", {"delta": [-1, 1]})
    shown = Image.open(io.BytesIO(base64.b64decode(pictures(fit)[0].png))).convert("RGB")
    with matplotlib.style.context(gallery.STYLE):
        fit.plot.curves()[0].figure.savefig(saved := io.BytesIO(), dpi=gallery.DPI)
    exact = np.asarray(Image.open(saved).convert("RGB"), int)
    assert shown.getpixel((0, 0)) == (255, 255, 255)
    assert abs(np.asarray(shown) - exact).mean() < 1
