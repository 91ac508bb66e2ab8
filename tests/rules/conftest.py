import pytest

from support.cli import review
from support.repo import Repo


@pytest.fixture
def changed(tmp_path):
    """The security agent's report on a change from the first files to the second."""
    return lambda base, head: review(Repo(tmp_path / "repo").change(base, head),
                                     "--agents", "security")
