import pytest

from wine import Machine


@pytest.fixture
def machine():
    made = Machine()
    yield made
    made.close()
