import os
import shutil

import pytest
from click.testing import CliRunner
from hypothesis import settings

from tests.support.data import DATA

pytest_plugins = ["tests.support.web_fixtures"]

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=50, database=None)
settings.load_profile("seeded")

# Tests must never reach the installation of whoever runs them.
for name in [
    name for name in os.environ if name.startswith(("TEMOS_", "DATABASE_URL", "REDIS_URL"))
]:
    del os.environ[name]

on_both_databases = pytest.mark.parametrize("database_url", ["sqlite", "postgresql"], indirect=True)


def pytest_make_parametrize_id(val, argname):
    """Bytes may hold the time, as gzip's do, and every test process must find the same ids."""
    return argname if isinstance(val, bytes) else None


def pytest_collection_modifyitems(items):
    """Tests that wait for live workers go first, so that no core is idle at the end."""
    items.sort(key=lambda item: item.path.parent.name not in {"workers", "deployment", "docs"})


def pytest_addoption(parser):
    parser.addoption("--pgbouncer", action="store_true", help="reach PostgreSQL through PgBouncer")


@pytest.fixture(scope="session")
def data():
    """The folder of real data sets; tests that ask for it skip where it is absent."""
    if not DATA.is_dir():
        pytest.skip("the real data sets are not here")
    return DATA


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    folder = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("TEMOS_OFFLINE", "1")
    monkeypatch.setenv("TEMOS_HOME", str(folder))
    yield folder
    shutil.rmtree(folder, ignore_errors=True)


@pytest.fixture
def with_tesseract(monkeypatch):
    """Where the system has none, it is fetched as it is for users, but once for all the tests."""
    from temos.shared.core.conda import find_or_fetch
    from tests.support.servers import CACHE

    program = find_or_fetch(["tesseract"], "tesseract", CACHE / "tesseract", print)
    monkeypatch.setenv("PATH", f"{os.environ['PATH']}{os.pathsep}{program.parent}")


@pytest.fixture(scope="session")
def postgres_server():
    from tests.support.servers import Postgres

    with Postgres("-c fsync=off") as server:
        yield server


@pytest.fixture(scope="session")
def pgbouncer(request, postgres_server):
    from tests.support.servers import PgBouncer

    if not (PgBouncer.program or request.config.getoption("pgbouncer")):
        pytest.skip("PgBouncer is not installed")
    with PgBouncer(postgres_server) as pooler:
        yield pooler


@pytest.fixture(scope="session")
def postgres(request):
    """What makes a `new_database`."""
    is_pooled = request.config.getoption("pgbouncer")
    return request.getfixturevalue("pgbouncer" if is_pooled else "postgres_server")


@pytest.fixture
def database_url(request, home, monkeypatch):
    """SQLite, unless the test is marked `on_both_databases`."""
    url = f"sqlite:///{home / 'temos.db'}"
    if (kind := getattr(request, "param", "sqlite")) != "sqlite":
        url = request.getfixturevalue({"postgresql": "postgres"}.get(kind, kind)).new_database()
    monkeypatch.setenv("DATABASE_URL", url)
    return url


@pytest.fixture(scope="session")
def migrated_sqlite(tmp_path_factory):
    """Copying an empty database is far quicker than migrating one for each test."""
    from temos.shared.store import schema
    from temos.shared.store.database import Database

    path = tmp_path_factory.mktemp("migrated") / "temos.db"
    database = Database(f"sqlite:///{path}")
    schema.prepare(database)
    database.close()
    return path


@pytest.fixture(scope="session")
def demo_home(tmp_path_factory, migrated_sqlite):
    """A data folder with the project `demo`, which is quicker to copy than to train again."""
    from temos.shared.operations.demo import corpus_path, thesaurus_path
    from tests.support.installation import Installation

    folder = tmp_path_factory.mktemp("demo")
    shutil.copy(migrated_sqlite, folder)
    installation = Installation(folder, TEMOS_OFFLINE="1")
    installation.run("train", "demo", corpus_path, "--thesaurus", thesaurus_path)
    return folder


@pytest.fixture
def service(request, database_url, home, migrated_sqlite):
    """An installation with no workers: `work_off(service)` does their work.

    It is empty, unless the test also asks for `demo`.
    """
    from temos.shared.service.service import Service

    if database_url.startswith("sqlite") and not (home / "temos.db").exists():
        if "demo" in request.fixturenames:
            shutil.copytree(request.getfixturevalue("demo_home"), home, dirs_exist_ok=True)
        else:
            shutil.copy(migrated_sqlite, home / "temos.db")
    service = Service()
    yield service
    service.database.close()


@pytest.fixture
def demo(service):
    """The project `demo`, trained, with no batches."""
    import temos
    from temos.shared.operations.demo import corpus_path, thesaurus_path
    from temos.shared.projects import projects

    with service.database.read() as session:
        found = projects.find(session, "demo")
    if found and found.active_model:
        return found
    temos.train("demo", [corpus_path], thesaurus=thesaurus_path)
    with service.database.read() as session:
        return projects.get(session, "demo")


@pytest.fixture
def send(service):
    """`send(project, {name: content}, owner_id=...)` uploads files and gives the finished batch."""
    from io import BytesIO

    from temos.shared.batches import batches, intake
    from tests.support.work import work_off

    def send(project, files, *, work=True, **options):
        streams = [
            (name, BytesIO(it.encode() if isinstance(it, str) else it))
            for name, it in files.items()
        ]
        batch = intake.accept(service, project, streams, **options)
        if work:
            work_off(service)
        with service.database.read() as session:
            return batches.get(session, batch.id)

    return send


@pytest.fixture
def cli():
    """`cli("index", "demo", path)` runs a command in this process, and gives click's result."""
    from temos.cli import main

    return lambda *arguments, **options: CliRunner().invoke(
        main, [str(argument) for argument in arguments], catch_exceptions=False, **options
    )


@pytest.fixture
def installation(home, database_url):
    """Real processes over the same data as `service`: `installation.up()` starts them all."""
    from tests.support.installation import Installation

    with Installation(home, DATABASE_URL=database_url) as driver:
        yield driver
    if driver.log.exists():
        print(driver.log.read_text()[-8_000:])
