import pytest
from team import Team


@pytest.fixture
def team(tmp_path, script):
    made = Team(tmp_path)
    yield made
    made.close()
