import pytest

from anchorkit.errors import InputError
from anchorkit.statistical.threads import thread_count


def test_an_argument_comes_before_the_environment(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "3,1")
    assert (thread_count(), thread_count(5)) == (3, 5)


@pytest.mark.parametrize("setting", ["0", "-1", "many"])
def test_a_senseless_setting_is_refused(monkeypatch, setting):
    monkeypatch.setenv("OMP_NUM_THREADS", setting)
    with pytest.raises(InputError, match="OMP_NUM_THREADS"):
        thread_count()
