"""Fixtures that the whole suite shares."""

import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture
def newsvane(tmp_path):
    """Run the real command in `tmp_path`, and check its exit status."""

    def run(*arguments, status=0, **options):
        command = [sys.executable, "-m", "pipeline", *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, **options)
        assert "Traceback" not in done.stderr
        assert done.returncode == status, done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def shared():
    """Publishers' headlines and feeds, which cannot be kept in the repository."""
    folder = Path(__file__).parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("there is no ../shared folder")
    return folder
