import os

import pytest


@pytest.fixture
def flights_folder(tmp_path, monkeypatch):
    """Makes a folder with an old `flights.csv` the working folder."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "flights.csv").write_text("delay\n1\n")
    os.utime("flights.csv", (1, 1))
