"""Talking to GitHub: the token, proxies and certificates, and what each failure means."""

from __future__ import annotations

import os
import re
import shutil
import time
from typing import Any
from urllib.parse import urlsplit

import orjson
import requests

from learner import __version__, caller, clock, files, process
from learner.sync.refusal import Refusal, Unsure

DEFAULT_API = "https://api.github.com"
TIMEOUT_SECONDS = 30.0
# Only reading is tried again: a write may have arrived although its answer did not.
_PAUSES_BEFORE_RETRY = (0.3, 1.0)
_REPLY_LIMIT = 64 * files.MEGABYTE
_LOOPBACK = ("127.0.0.1", "::1", "localhost")
_TOKEN = re.compile(r"[!-~]{1,1000}")
_API_VERSION = "2022-11-28"
# These were issued for github.com, so no other server may see them.
_GITHUB_COM_VARIABLES = ("GH_TOKEN", "GITHUB_TOKEN")
_START_AFRESH = "To start afresh, run `learner sync use gist`."
_GH = "`gh auth token`"
_RIGHT_TOKEN = "a token with the gist scope, or a fine-grained one that may write Gists"


class GitHub:
    def __init__(self) -> None:
        self.api = (os.environ.get("LEARNER_GITHUB_API_URL") or DEFAULT_API).rstrip("/")
        if not _is_private_channel(self.api):
            raise Refusal(
                "bad-address",
                "LEARNER_GITHUB_API_URL is not an https address, so the token could be read on "
                "its way.\nCorrect it, or unset it.",
            )
        self.host = urlsplit(self.api).netloc.rpartition("@")[2]
        self._token = self._token_source = ""
        self._versioned = True
        self._session = requests.Session()
        self._session.headers["User-Agent"] = f"learner/{__version__}"

    def call(self, method: str, path: str, body: object = None) -> tuple[Any, bool]:
        """The JSON reply, and whether it has a next page."""
        if not self._token:
            self._token, self._token_source = _find_token(self.host)
        sent = None if body is None else orjson.dumps(body)
        try:
            data, more = self._request(method, self.api + path, sent)
        except Refusal as refusal:
            if refusal.reason != "gone" or not self._versioned:
                raise
            # GitHub has retired our version of its API. With none named, it serves its oldest.
            self._versioned = False
            return self.call(method, path, body)
        try:
            return orjson.loads(data), more
        except orjson.JSONDecodeError:
            raise self.strange_reply() from None

    def download(self, url: str, size: int) -> bytes:
        """A file that the API said holds `size` bytes."""
        return self._request("GET", self.checked(url), None, size)[0]

    def checked(self, url: object) -> str:
        """An address from a reply. Plain http will do only for an API that itself uses it."""
        schemes = ("https:", f"{urlsplit(self.api).scheme}:")
        if isinstance(url, str) and url.startswith(schemes) and _is_private_channel(url):
            return url
        raise self.strange_reply()

    def strange_reply(self) -> Unsure:
        return Unsure(
            "bad-reply",
            f"{self.host} sent a reply that is not GitHub's. Your record is unchanged.\n"
            "Check your proxy and LEARNER_GITHUB_API_URL, then try again.",
        )

    def _request(
        self, method: str, url: str, body: bytes | None, size: int = 0
    ) -> tuple[bytes, bool]:
        for pause in _PAUSES_BEFORE_RETRY if method == "GET" else ():
            try:
                return self._once(method, url, body, size)
            except Unsure as failure:
                if failure.reason == "timeout":
                    raise
                time.sleep(pause)
        return self._once(method, url, body, size)

    def _once(self, method: str, url: str, body: bytes | None, size: int) -> tuple[bytes, bool]:
        started = time.monotonic()
        try:
            with self._session.request(
                method,
                url,
                data=body,
                auth=self._sign,
                timeout=TIMEOUT_SECONDS,
                verify=authorities() or True,
                stream=True,
                # A redirected write would carry the record to whoever was named.
                allow_redirects=method == "GET",
            ) as response:
                data = self._body(response, max(size, _REPLY_LIMIT))
        except requests.exceptions.SSLError as error:
            # A bundle that holds no certificate fails in OpenSSL's X509 or PEM code.
            if not re.search("CERTIFICATE|X509|PEM", str(error).upper()):
                raise self._unreachable(url, "the secure connection broke") from None
            raise _untrusted(
                f"The certificate of {urlsplit(url).hostname} is not trusted"
            ) from None
        except requests.exceptions.ProxyError:
            raise self._unreachable(url, f"the proxy in {_proxy_for(url)[0]} failed") from None
        except (requests.RequestException, ValueError) as error:
            _refuse_unusable_proxy(url)
            # requests reports a stalled body as a broken connection.
            if time.monotonic() - started >= TIMEOUT_SECONDS and "timed out" in str(error):
                cause = f"no answer came in {TIMEOUT_SECONDS:g} s"
                raise self._unreachable(url, cause, "timeout") from None
            raise self._unreachable(url, "the connection failed or was cut") from None
        except OSError as error:
            raise _untrusted(str(error)) from None
        if response.status_code >= 300:
            raise self._failure(response, data)
        if size and len(data) != size:
            raise self._unreachable(url, "the download was cut short")
        return data, "next" in response.links

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        # As `auth`, this also keeps .netrc out, and requests drops it on a redirect elsewhere.
        if urlsplit(request.url or "")[:2] == urlsplit(self.api.lower())[:2]:
            request.headers["Authorization"] = f"Bearer {self._token}"
            request.headers["Accept"] = "application/vnd.github+json"
            if self._versioned:
                request.headers["X-GitHub-Api-Version"] = _API_VERSION
            if request.body:
                request.headers["Content-Type"] = "application/json"
        return request

    def _body(self, response: requests.Response, limit: int) -> bytes:
        data = bytearray()
        for chunk in response.iter_content(65536):
            data += chunk
            if len(data) > limit:
                raise self.strange_reply()
        return bytes(data)

    def _unreachable(self, url: str, cause: str, reason: str = "unreachable") -> Unsure:
        return Unsure(
            reason,
            f"Cannot reach {urlsplit(url).hostname}: {cause}. Your record is unchanged.\n"
            "Check your connection and proxy settings, then try again.",
        )

    @property
    def _token_advice(self) -> str:
        """A token in the environment outranks gh's, so logging in again would not replace it."""
        if self._token_source == _GH:
            return "Run `gh auth login --scopes gist`."
        return f"Set LEARNER_GITHUB_TOKEN to {_RIGHT_TOKEN}."

    def _failure(self, response: requests.Response, data: bytes) -> Refusal:
        status, headers = response.status_code, response.headers
        error = _error_in(data)
        said = _message_of(error).replace(self._token, "[token]")[:200]
        token = f"The token from {self._token_source}"
        # GitHub answers 404, not 403, to a token without the scope. A new gist cannot be missing.
        unscoped = status == 404 and response.request.method == "POST"
        limited = headers.get("x-ratelimit-remaining") == "0" or "retry-after" in headers
        if status == 429 or (status == 403 and (limited or "rate limit" in said.lower())):
            reason, advice = "rate-limited", f"That is its rate limit. Try again {_when(response)}."
        elif status == 401:
            reason, advice = "bad-token", f"{token} is wrong or has expired. {self._token_advice}"
        elif "block" in error:
            reason, advice = "blocked", f"GitHub has blocked that gist. {_START_AFRESH}"
        elif status == 403 or unscoped:
            reason, advice = "forbidden", f"{token} may not use gists. {self._token_advice}"
        elif status == 404:
            reason = "not-found"
            advice = (
                "The gist was deleted, is someone else's, or the token lacks the gist scope. "
                + _START_AFRESH
            )
        elif status == 410:
            reason, advice = "gone", "Run `learner update` to see how to upgrade."
        elif status >= 500:
            reason, advice = "server-error", "The fault is GitHub's. Try again later."
        else:
            reason = "rejected"
            advice = "After many pushes, wait. If the record is very large, sync through a folder."
        message = f"{self.host} answered {status}{f' ({said})' if said else ''}."
        kind = Unsure if status >= 500 else Refusal
        return kind(reason, f"{message} Your record is unchanged.\n{advice}")


def authorities() -> str | None:
    """The certificates that the person has named. requests alone ignores OpenSSL's variables."""
    return os.environ.get(_authorities_variable())


def _authorities_variable() -> str:
    names = ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE", "SSL_CERT_FILE", "SSL_CERT_DIR")
    return next(filter(os.environ.get, names), "")


def _untrusted(cause: str) -> Refusal:
    advice = "If your network has its own authority, name it in SSL_CERT_FILE."
    if name := _authorities_variable():
        advice = (
            f"Learner trusts only the certificates in {name} ({authorities()}). "
            "Add your network's authority there, or unset it."
        )
    return Refusal("certificate", f"{cause}. Your record is unchanged.\n{advice}")


def _proxy_for(url: str) -> tuple[str, str]:
    """The variable that decides the proxy, and its value, which may hold a password."""
    proxy = requests.utils.select_proxy(url, requests.utils.get_environ_proxies(url)) or ""
    names = (f"{scheme}_proxy" for scheme in (urlsplit(url).scheme, "all"))
    spellings = (spelling for name in names for spelling in (name, name.upper()))
    return next((n for n in spellings if os.environ.get(n) == proxy), "your settings"), proxy


def _refuse_unusable_proxy(url: str) -> None:
    name, proxy = _proxy_for(url)
    try:
        parts = urlsplit(proxy if "://" in proxy else f"http://{proxy}")
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        usable = False
    if proxy and not usable:
        kind = "a SOCKS proxy" if proxy.lower().startswith("socks") else "no HTTP proxy's address"
        raise Refusal(
            "unreachable",
            f"{name} holds {kind}, and Learner can only use an HTTP proxy. Your record is "
            f"unchanged.\nSet HTTPS_PROXY to one, or add {urlsplit(url).hostname} to NO_PROXY.",
        ) from None


def _find_token(host: str) -> tuple[str, str]:
    """The token, and where it came from."""
    is_github_com = f"https://{host}" == DEFAULT_API
    ours = ("LEARNER_GITHUB_TOKEN", *caller.token_variables)
    for name in ours + (_GITHUB_COM_VARIABLES if is_github_com else ()):
        if token := os.environ.get(name, "").strip():
            if not _TOKEN.fullmatch(token):
                raise Refusal(
                    "bad-token", f"{name} does not hold a token.\nCorrect it, or unset it."
                )
            return token, name
    if shutil.which("gh"):
        command = ["gh", "auth", "token", "--hostname", host.removeprefix("api.")]
        # In a codespace, gh hands out GITHUB_TOKEN for any host.
        env = {k: v for k, v in os.environ.items() if k not in _GITHUB_COM_VARIABLES}
        done = process.run(command, timeout=TIMEOUT_SECONDS, env=env)
        # Its warnings come mixed in, and have spaces.
        tokens = [line for line in done.output.splitlines() if _TOKEN.fullmatch(line)]
        if done.ok and tokens:
            return tokens[0], _GH
    raise Refusal(
        "no-token",
        "Learner has no GitHub token.\nRun `gh auth login`, or set LEARNER_GITHUB_TOKEN to "
        f"{_RIGHT_TOKEN}. `learner sync use DIR` needs none.",
    )


def _error_in(data: bytes) -> dict[str, Any]:
    try:
        error = orjson.loads(data)
    except orjson.JSONDecodeError:
        return {}
    return error if isinstance(error, dict) else {}


def _message_of(error: dict[str, Any]) -> str:
    """A 422 says only "Validation Failed", and keeps its causes in a list."""
    causes = error.get("errors")
    parts = [error, *causes] if isinstance(causes, list) else [error]
    return ": ".join(str(p["message"]) for p in parts if isinstance(p, dict) and p.get("message"))


def _is_private_channel(url: str) -> bool:
    try:
        parts = urlsplit(url)
    except ValueError:
        return False
    secure = parts.scheme == "https" and bool(parts.hostname)
    return secure or (parts.scheme == "http" and parts.hostname in _LOOPBACK)


def _when(response: requests.Response) -> str:
    wait, reset = (response.headers.get(name, "") for name in ("retry-after", "x-ratelimit-reset"))
    if wait.isdecimal():
        return f"in {wait[:9]} s"
    if response.headers.get("x-ratelimit-remaining") == "0" and re.fullmatch(r"\d{1,10}", reset):
        return f"after {clock.local_time(int(reset))}"
    return "in a minute"
