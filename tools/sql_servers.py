"""Runs the SQL tests on PostgreSQL, MariaDB and MySQL servers that live in a scratch folder.

They listen on free ports of the loopback interface, with a password made for this run. No server
or configuration of the machine is used. Arguments go to pytest, and are by default `tests/sql`.
"""

import json
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

HOST = "127.0.0.1"
USER = "roughsets"
DEBIAN = "On Debian: sudo apt-get install postgresql mariadb-server-core mariadb-client-core"
#: Debian has no MySQL, and its `mysqld` is MariaDB's.
CONDA = (
    "Install conda-forge's mysql-server in a FOLDER that all users can read, and run "
    "make test-sql MYSQLD=FOLDER/bin/mysqld"
)
STARTING_SECONDS = 120
#: PostgreSQL refuses to run as root.
ACCOUNT = "nobody" if os.geteuid() == 0 else None


def program(name: str) -> str:
    """Debian keeps these programs outside a user's PATH."""
    folders = [*map(str, sorted(Path("/usr/lib/postgresql").glob("*/bin"))), "/usr/sbin"]
    found = shutil.which(name, path=os.pathsep.join([*folders, os.environ["PATH"]]))
    if found is None:
        sys.exit(f"There is no {name}. {DEBIAN}")
    return found


def mysqld() -> str:
    found = shutil.which(os.environ.get("MYSQLD") or "mysqld")
    if found is None or "MariaDB" in subprocess.check_output([found, "--version"], text=True):
        sys.exit(f"There is no MySQL server. {CONDA}")
    return os.path.abspath(found)


def free_port() -> int:
    with socket.create_server((HOST, 0)) as listener:
        return int(listener.getsockname()[1])


def set_up(command: Sequence[str], folder: Path) -> None:
    done = subprocess.run(command, user=ACCOUNT, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stdout + done.stderr)


@contextmanager
def running(command: Sequence[str], folder: Path, ready: str, stop: int) -> Iterator[None]:
    """Start a server, wait until its log says `ready`, and in the end send it the signal `stop`."""
    log = folder / f"{Path(command[0]).name}.log"
    with log.open("w") as stream:
        server = subprocess.Popen(command, user=ACCOUNT, cwd=folder, stdout=stream, stderr=stream)
    try:
        deadline = time.monotonic() + STARTING_SECONDS
        while ready not in log.read_text():
            if server.poll() is not None or time.monotonic() > deadline:
                sys.exit(log.read_text())
            time.sleep(0.2)
        yield
    finally:
        server.send_signal(stop)
        server.wait()


@contextmanager
def postgresql(folder: Path, password: str) -> Iterator[dict[str, Any]]:
    data = folder / "postgresql"
    port = free_port()
    (folder / "password").write_text(password)
    options = [f"--username={USER}", "--pwfile=password", "--auth=scram-sha-256", "--no-sync"]
    set_up([program("initdb"), *options, "--locale=C.UTF-8", str(data)], folder)
    command = [program("postgres"), "-D", str(data), "-h", HOST, "-p", str(port), "-k", "", "-F"]
    with running(command, folder, "ready to accept connections", signal.SIGINT):
        yield {"host": HOST, "port": port, "user": USER, "password": password}


@contextmanager
def mysql_like(
    name: str, installer: Sequence[str], server: Sequence[str], folder: Path, password: str
) -> Iterator[dict[str, Any]]:
    shared = ["--no-defaults", f"--datadir={folder / name}", "--skip-name-resolve"]
    port = free_port()
    start = folder / "start.sql"
    start.write_text(
        f"CREATE DATABASE {USER} CHARACTER SET utf8mb4;\n"
        f"CREATE USER '{USER}'@'{HOST}' IDENTIFIED BY '{password}';\n"
        f"GRANT ALL ON {USER}.* TO '{USER}'@'{HOST}';\n"
    )
    set_up([installer[0], *shared, *installer[1:]], folder)
    command = [
        server[0],
        *shared,
        *server[1:],
        f"--bind-address={HOST}",
        f"--port={port}",
        f"--socket={folder / name}.socket",
        f"--init-file={start}",
    ]
    with running(command, folder, "ready for connections", signal.SIGTERM):
        yield {"host": HOST, "port": port, "user": USER, "password": password, "database": USER}


def main() -> int:
    password = secrets.token_hex(16)
    commands = {
        "mariadb": ([program("mariadb-install-db"), "--skip-test-db"], [program("mariadbd")]),
        "mysql": ([mysqld(), "--initialize"], [mysqld(), "--mysqlx=OFF", "--skip-log-bin"]),
    }
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="roughsets-sql-")))
        if ACCOUNT:
            shutil.chown(folder, ACCOUNT)
        servers = {"postgresql": stack.enter_context(postgresql(folder, password))}
        for name, (installer, server) in commands.items():
            started = mysql_like(name, installer, server, folder, password)
            servers[name] = stack.enter_context(started)
        command = [sys.executable, "-m", "pytest", *(sys.argv[1:] or ["tests/sql"])]
        environment = os.environ | {"ROUGHSETS_SQL_SERVERS": json.dumps(servers)}
        return subprocess.call(command, env=environment)


if __name__ == "__main__":
    sys.exit(main())
