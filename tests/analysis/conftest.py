import pytest

import anchorkit
from tests.example import TEXT


@pytest.fixture(scope="session")
def space(model_folder):
    return anchorkit.WordSpace.of_model(model_folder, TEXT, device="cpu")
