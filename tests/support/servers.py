"""Throwaway servers on loopback."""

import os
import secrets
import signal
import socket
import sqlite3
import subprocess
import sys
import time
from contextlib import closing, suppress
from pathlib import Path

import requests

from tests.support.programs import installed


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(condition, what, seconds=40):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"Waited {seconds} s for {what() if callable(what) else what}")
        time.sleep(0.04)
    return result


class Process:
    def __init__(self, folder, name, command, env=None, port=None):
        self.folder, self.command, self.env, self.port = Path(folder), list(map(str, command)), env or {}, port
        self.folder.mkdir(parents=True, exist_ok=True)
        self.log_file, self.process = self.folder / f"{name}.log", None

    def start(self):
        with self.log_file.open("ab") as log:
            self.process = subprocess.Popen(
                self.command,
                cwd=self.folder,
                env=os.environ | self.env,
                stdout=log,
                stderr=log,
                stdin=subprocess.DEVNULL,
                start_new_session=True,
            )
        wait_for(
            lambda: self.process.poll() is not None or self.is_ready(),
            lambda: f"{self.command}:\n{self.log[-3000:]}",
            90,
        )
        assert self.process.poll() is None, f"{self.command} stopped:\n{self.log[-3000:]}"
        return self

    def is_ready(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def answers(self, url):
        with suppress(requests.RequestException):
            return requests.get(url, timeout=5).ok

    @property
    def log(self):
        return self.log_file.read_text(errors="replace")

    def stop(self, how=signal.SIGKILL):
        if self.process:
            with suppress(ProcessLookupError):
                (os.killpg if how == signal.SIGKILL else os.kill)(self.process.pid, how)
            self.process.wait(60)
            if self.port:
                wait_for(lambda: not Process.is_ready(self), "the port to close")

    def __enter__(self):
        return self.start()

    def __exit__(self, *_):
        self.stop()


_GITEA_INI = """\
WORK_PATH = {folder}
I_AM_BEING_UNSAFE_RUNNING_AS_ROOT = true
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = {port}
ROOT_URL = {url}/
USE_SUB_URL_PATH = true
LOCAL_ROOT_URL = {url}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
[oauth2]
JWT_SIGNING_ALGORITHM = HS256
[webhook]
ALLOWED_HOST_LIST = {allowed_hosts}
[migrations]
ALLOW_LOCALNETWORKS = true
[queue]
TYPE = channel
[cron.update_checker]
ENABLED = false
[log]
LEVEL = Warn
"""


class GiteaServer(Process):
    def __init__(self, folder, sub_path="", allowed_hosts="loopback"):
        port, folder = free_port(), Path(folder)
        self.url, self.password = f"http://127.0.0.1:{port}{sub_path}", secrets.token_urlsafe(9)
        gitea = [
            installed("gitea") / "gitea",
            "--work-path",
            folder,
            "--custom-path",
            folder / "custom",
            "--config",
            folder / "app.ini",
        ]
        super().__init__(folder, "gitea", [*gitea, "web"], {"HOME": str(folder)}, port)
        (folder / "app.ini").write_text(
            _GITEA_INI.format(folder=folder, port=port, url=self.url, allowed_hosts=allowed_hosts)
        )
        admin = [
            "--admin",
            "--username",
            "beheer",
            f"--password={self.password}",
            "--email",
            "beheer@example.invalid",
            "--must-change-password=false",
        ]
        for arguments in (["migrate"], ["admin", "user", "create", *admin]):
            subprocess.run([*gitea, *arguments], env=os.environ | self.env, check=True, capture_output=True)

    def is_ready(self):
        return self.answers(f"{self.url}/api/healthz")

    def wait_for_deliveries(self):
        """Until it has tried to send each webhook."""
        with closing(sqlite3.connect(self.folder / "data/gitea.db", timeout=30)) as database:
            waiting = "SELECT 1 FROM hook_task WHERE NOT is_delivered"
            wait_for(lambda: not database.execute(waiting).fetchall(), "Gitea's webhooks")


class Redis(Process):
    def __init__(self, folder):
        port = free_port()
        super().__init__(
            folder,
            "redis",
            [installed("servers") / "redis-server", "--bind", "127.0.0.1", "--port", port, "--save", ""],
            port=port,
        )
        self.url = f"redis://127.0.0.1:{port}/0"


class Meilisearch(Process):
    def __init__(self, folder):
        port, self.key = free_port(), secrets.token_hex(16)
        command = [
            installed("servers") / "meilisearch",
            "--http-addr",
            f"127.0.0.1:{port}",
            "--no-analytics",
            "--master-key",
            self.key,
        ]
        super().__init__(folder, "meilisearch", command, port=port)
        self.url = f"http://127.0.0.1:{port}"


class Postgres(Process):
    def __init__(self, folder):
        port, programs, data = free_port(), installed("servers"), Path(folder) / "data"
        # PostgreSQL refuses to run as root, so root plays another user in a namespace.
        as_user = (
            [installed("tools") / "bwrap", "--dev-bind", "/", "/", "--unshare-user", "--uid", "65534"]
            if os.geteuid() == 0
            else []
        )
        super().__init__(
            folder,
            "postgres",
            [*as_user, programs / "postgres", "-D", data, "-p", port, "-h", "127.0.0.1", "-k", ""],
            port=port,
        )
        subprocess.run(
            [*as_user, programs / "initdb", "-D", data, "-U", "smid", "-A", "trust", "-E", "UTF8", "--no-sync"],
            check=True,
            capture_output=True,
        )
        self._address = f"postgresql://smid@127.0.0.1:{port}"

    def is_ready(self):
        return (
            subprocess.run(
                [installed("servers") / "pg_isready", "-q", "-h", "127.0.0.1", "-p", str(self.port)]
            ).returncode
            == 0
        )

    def stop(self, how=signal.SIGQUIT):
        """As a crash would. Its own processes leave its process group, so it must pass the signal on itself."""
        pid_file = self.folder / "data/postmaster.pid"
        if self.process and self.process.poll() is None:
            os.kill(int(pid_file.read_text().split()[0]), how)
            self.process.wait(60)

    def new_database(self):
        import psycopg

        name = f"smid_{secrets.token_hex(4)}"
        with psycopg.connect(f"{self._address}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{self._address}/{name}"


SMID = Path(sys.executable).with_name("smid")


class Smid(Process):
    """`smid serve`, or with `is_worker` a worker."""

    def __init__(self, folder, settings, is_worker=False, lanes=""):
        port = None if is_worker or lanes else free_port()
        env = {"SMID_DATA_DIR": str(Path(folder) / "data"), **settings}
        super().__init__(
            folder, "smid", [SMID, "serve", "--port", port] if port else [SMID, "worker", "--lanes", lanes], env, port
        )
        self.url = f"http://127.0.0.1:{port}"

    def start(self):
        self._starts = self.log.count("has started") if self.log_file.exists() else 0
        return super().start()

    def is_ready(self):
        return self.answers(f"{self.url}/metrics") if self.port else self.log.count("has started") > self._starts

    def run(self, *arguments, **settings):
        return subprocess.run(
            [SMID, *map(str, arguments)],
            env=os.environ | self.env | settings,
            capture_output=True,
            text=True,
            stdin=subprocess.DEVNULL,
        )

    def sql(self, statement, *values):
        with closing(sqlite3.connect(self.folder / "data/smid.sqlite", timeout=30, isolation_level=None)) as database:
            return database.execute(statement, values).fetchall()

    def files_holding(self, secret):
        found = []
        for file in self.folder.rglob("*"):
            with suppress(FileNotFoundError):  # git's lock files come and go
                found += [file] * (file.is_file() and secret.encode() in file.read_bytes())
        return found

    def connect(self, target, admin, *options):
        done = self.run("connect", target, "--url", self.url, *options, GITEA_ADMIN_TOKEN=admin.token)
        assert done.returncode == 0, done.stderr
