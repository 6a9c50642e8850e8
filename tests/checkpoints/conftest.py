import pytest

from harness.checkpoints import Folder


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path.resolve())
