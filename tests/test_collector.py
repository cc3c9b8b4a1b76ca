import gc

import pytest

from anchorkit.collector import no_collection


def test_the_collector_is_left_as_it_was_found():
    with pytest.raises(KeyError), no_collection():
        with no_collection():
            pass
        assert not gc.isenabled()
        raise KeyError
    assert gc.isenabled()
