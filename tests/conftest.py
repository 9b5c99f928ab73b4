"""Fixtures that the whole suite shares."""

import os
import subprocess
import sys
import uuid
from pathlib import Path

import pytest
from hypothesis import settings

from pipeline.store import Access, open_store
from tests.desk import Desk
from tests.loopback import Server
from tests.site import Site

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


@pytest.fixture
def server():
    with Server() as running:
        yield running


@pytest.fixture
def postgresql():
    """The URL of a new, empty database on the server that $NEWSVANE_TEST_POSTGRES names."""
    if not (address := os.environ.get("NEWSVANE_TEST_POSTGRES")):
        pytest.skip("NEWSVANE_TEST_POSTGRES is not set")
    import psycopg

    name = f"test_{uuid.uuid4().hex}"
    with psycopg.connect(address, autocommit=True) as admin:
        admin.execute(f"CREATE DATABASE {name}")
        yield f"{address.rpartition('/')[0]}/{name}"
        admin.execute(f"DROP DATABASE {name} WITH (FORCE)")


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, tmp_path):
    if request.param == "sqlite":
        return str(tmp_path / "newsvane.db")
    return request.getfixturevalue("postgresql")


@pytest.fixture
def desk(database):
    """A store on each kind of database, with a clock that the test moves."""
    with open_store(database, Access.CREATE) as store:
        yield Desk(store)


@pytest.fixture
def site(tmp_path, server):
    """A folder with settings, feeds on loopback, and real daemons to start in it."""
    with Site(tmp_path, server) as made:
        yield made
