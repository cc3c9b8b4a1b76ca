import json
import math

from hypothesis import given
from hypothesis import strategies as st

from anchorkit.report.curves import BOTTOM, LEFT, RIGHT, TOP, Curve, read_curves


@given(st.lists(st.floats(-1e4, 1e4), min_size=1), st.integers(1, 10**5))
def test_every_point_lies_inside_the_plot(values, step):
    points = [(step * n, value) for n, value in enumerate(values, 1)]
    curve = Curve.of("translation", "score", points, step)
    for x, y in map(curve.place, [*curve.points, curve.kept]):
        assert LEFT <= x <= RIGHT and TOP <= y <= BOTTOM
    assert 2 <= len(curve.y.ticks) <= 8


def test_a_long_run_is_averaged_and_each_stage_has_its_own_curve(tmp_path):
    rows = [{"stage": "pretraining", "update": n, "loss": x} for n, x in ((1, math.nan), (2, 5))]
    rows += [{"stage": "translation", "update": n, "loss": n % 2, "rate": 1} for n in range(4000)]
    (tmp_path / "metrics").write_text("\n".join(map(json.dumps, rows)))
    first, second = read_curves(tmp_path / "metrics", None)
    assert first.points == [(2, 5)]
    assert second.points == [(n, 0.5) for n in range(19, 4000, 20)]
