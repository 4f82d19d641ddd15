"""Calls to Gitea's API."""

import ssl
import threading
from collections.abc import Iterator
from http.cookiejar import DefaultCookiePolicy
from pathlib import Path
from typing import Any, cast

import requests
from requests.adapters import HTTPAdapter

from bot.core.errors import SmidError, UnavailableError

TIMEOUT_SECONDS = (5, 60)
PAGE_SIZE = 50
MOST_PAGES = 200
Json = dict[str, Any]


class GiteaError(SmidError):
    """Gitea refused the call, and would refuse it again."""

    def __init__(self, status: int, message: str) -> None:
        super().__init__(message)
        self.status = status


class _SystemTrust(HTTPAdapter):
    """Trusts the system's certificate store, where a private CA is installed. By itself `requests` does not."""

    def __init__(self, ca_file: Path | None) -> None:
        self._context = ssl.create_default_context()
        if ca_file:
            self._context.load_verify_locations(ca_file)
        super().__init__()

    def init_poolmanager(self, *arguments: Any, **options: Any) -> None:
        super().init_poolmanager(*arguments, ssl_context=self._context, **options)


class Gitea:
    def __init__(self, url: str, token: str, ca_file: Path | None = None) -> None:
        self.url, self.token, self._ca_file = url, token, ca_file
        self._local = threading.local()

    def as_user(self, token: str) -> Gitea:
        """The same server and connections, with someone else's token."""
        other = Gitea(self.url, token, self._ca_file)
        other._local = self._local
        return other

    def _authorise(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"token {self.token}"
        return request

    @property
    def _session(self) -> requests.Session:
        if not hasattr(self._local, "session"):
            session = self._local.session = requests.Session()
            session.cookies.set_policy(DefaultCookiePolicy(allowed_domains=[]))  # callers share the session
            if self.url.startswith("https://"):
                session.mount("https://", _SystemTrust(self._ca_file))
        return cast(requests.Session, self._local.session)

    def download(self, path: str) -> requests.Response:
        """A file, which Gitea may keep in object storage. On the way there `requests` drops the token."""
        return self.send("GET", self.url + path, follows_redirects=True, stream=True)

    def send(self, method: str, url: str, follows_redirects: bool = False, **options: Any) -> requests.Response:
        call = f"{method} {url.removeprefix(self.url)}"
        try:
            # After a rename, a redirect would turn a POST into a GET that succeeds and posts nothing.
            response = self._session.request(
                method, url, auth=self._authorise, allow_redirects=follows_redirects, timeout=TIMEOUT_SECONDS, **options
            )
        except requests.exceptions.SSLError:
            raise UnavailableError(
                f"The certificate of {self.url} is not trusted. Install its CA on this machine, or set SSL_CERT_FILE."
            ) from None
        except requests.RequestException as error:
            raise UnavailableError(f"Gitea at {self.url} cannot be reached ({type(error).__name__}).") from None
        status = response.status_code
        if status >= 500 or status in (408, 429):
            raise UnavailableError(f"Gitea answered {status} to {call}.")
        if status == 301 and "/api/v1/repos/" in url and url.count("/") == self.url.count("/") + 5:
            raise GiteaError(404, f"{call}: the repository has been renamed.")
        if 300 <= status < 400:
            raise UnavailableError(
                f"Gitea redirects {call} to {response.headers.get('Location')}: a rename, or a wrong GITEA_URL."
            )
        if status >= 400:
            raise GiteaError(status, f"Gitea answered {status} to {call}: {_message(response)}")
        return response

    def call(self, method: str, path: str, **options: Any) -> Any:
        response = self.send(method, f"{self.url}/api/v1{path}", **options)
        try:
            return response.json() if response.content else None
        except ValueError:
            raise UnavailableError(f"{self.url} does not answer as Gitea's API does; check GITEA_URL.") from None

    def get(self, path: str, **parameters: Any) -> Any:
        return self.call("GET", path, params=parameters)

    def post(self, path: str, **body: Any) -> Any:
        return self.call("POST", path, json=body)

    def pages(self, path: str, **parameters: Any) -> Iterator[Json]:
        """Every item of a list. An operator can lower the page size, so only an empty page ends it."""
        for page in range(1, MOST_PAGES + 1):
            found = self.get(path, page=page, limit=PAGE_SIZE, **parameters)
            items = found.get("data") if isinstance(found, dict) else found
            if not items:
                return
            yield from items


def _message(response: requests.Response) -> str:
    try:
        return str(response.json()["message"])[:300]
    except ValueError, KeyError, TypeError:
        return response.reason
