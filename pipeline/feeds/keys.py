"""Knowing a feed's secrets, so as to keep them out of links, text and exports."""

import os
import re
from base64 import b64encode
from functools import lru_cache
from urllib.parse import quote, unquote, unquote_plus, urlsplit, urlunsplit

from pipeline.config import Feed

_KEY_NAME = re.compile(
    r"(?<!tur)key(?!word)|token|secret|passw|auth(?!or(?!i[sz]))|credential|signature|session|cookie|jwt"
    r"|(?:^|[_.-])(?:sig|pass|pwd|pw|sid|appid|app_id|access|code|hash|hmac|api|private)$",
    re.IGNORECASE,
)
_RUN = re.compile(r"[A-Za-z0-9]{16,}|[0-9a-fA-F-]{32,}")
_SHORTEST_SECRET = 4
_HIDDEN = "***"


def is_key_name(name: str) -> bool:
    return bool(_KEY_NAME.search(unquote_plus(name)))


def random_parts(text: str) -> list[str]:
    """The parts of a path or value that look drawn at random, as keys are."""
    return [run for run in _RUN.findall(text) if not (run.isalpha() and run[1:].islower())]


def basic_credentials(url: str) -> str | None:
    parts = urlsplit(url)
    if not (parts.username or parts.password):
        return None
    pair = f"{unquote(parts.username or '')}:{unquote(parts.password or '')}"
    return b64encode(pair.encode()).decode()


def without_userinfo(url: str) -> str:
    parts = urlsplit(url)
    return urlunsplit(parts._replace(netloc=parts.netloc.rpartition("@")[2]))


def _spellings(values: list[str]) -> list[str]:
    forms = {form for value in values for form in (value, unquote(value), quote(value, safe=""))}
    return sorted((form for form in forms if len(form) >= _SHORTEST_SECRET), key=len, reverse=True)


class Secrets:
    """What one feed's URL and headers hold that must not be shown."""

    def __init__(self, feed: Feed) -> None:
        url = urlsplit(feed.url)
        pairs = [pair.partition("=")[::2] for pair in url.query.split("&") if pair]
        self._parameters = {unquote_plus(value) for name, value in pairs if is_key_name(name)}
        known = [url.password or url.username or "", basic_credentials(feed.url) or ""]
        known += [value for name, value in pairs if is_key_name(name)]
        for name, value in feed.headers.items():
            if is_key_name(name):
                known += [value, *re.findall(r"[ =]([^ ;]{8,})", value)]
        # Loading has replaced each ${NAME}, so those are found again by their values.
        known += [
            value
            for name in _key_variables(tuple(os.environ))
            if len(value := os.environ.get(name, "")) >= _SHORTEST_SECRET and value in feed.url
        ]
        # `?key=economy` must not take that word out of every headline.
        self._certain = [form for form in _spellings(known) if len(form) > 15 or _is_no_word(form)]
        folders = [name for name in url.path.split("/")[:-1] if len(name) > 7 and _is_no_word(name)]
        self._in_path = [
            *random_parts(url.path),
            *folders,
            *(v for v in _spellings(known) if v in url.path),
        ]
        values = [*(value for _, value in pairs), *feed.headers.values(), url.username or ""]
        doubtful = [value for value in values if len(value) > 7 or _is_no_word(value)]
        self._possible = _spellings([*known, *self._in_path, *doubtful])

    def hidden_in_text(self, text: str) -> str:
        """A feed's own text, less what is surely a key."""
        for secret in self._certain:
            text = text.replace(secret, _HIDDEN)
        return text

    def hidden_in_message(self, message: str) -> str:
        """A message, less all that may be a key."""
        for secret in self._possible:
            message = re.sub(re.escape(secret), _HIDDEN, message, flags=re.IGNORECASE)
        return message

    def safe_link(self, link: str, *, resolved: bool) -> str | None:
        """`link` without the feed's keys, or None where it is nothing without them.

        A link that we `resolved` may have taken a key from the feed's path.
        """
        if self._parameters and "?" in link:
            parts = urlsplit(link)
            kept = [pair for pair in parts.query.split("&") if not self._is_key(pair)]
            link = urlunsplit(parts._replace(query="&".join(kept)))
        banned = self._certain + self._in_path if resolved else self._certain
        return None if any(secret in link for secret in banned) else link

    def _is_key(self, pair: str) -> bool:
        name, _, value = pair.partition("=")
        value = unquote_plus(value)
        return value in self._certain or (value in self._parameters and is_key_name(name))


def _is_no_word(value: str) -> bool:
    return len(value) >= 6 and not value.isdigit() and any(map(str.isdigit, value))


@lru_cache(maxsize=1)
def _key_variables(names: tuple[str, ...]) -> list[str]:
    return [name for name in names if name != "PWD" and is_key_name(name)]
