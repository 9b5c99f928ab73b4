"""The feeds in `config.toml` as they are written, and edits that keep the rest of the file."""

import os
import re
import shutil
import tempfile
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path

import tomlkit
from tomlkit.items import Array
from w3lib.url import canonicalize_url

from pipeline.config import Feed
from pipeline.config.document import mistake, read_toml
from pipeline.config.loading import default_name
from pipeline.errors import InputError
from pipeline.feeds.opml import Subscription, public_url
from pipeline.headlines.text import fold

_LONGEST_NAME = 40
_SITE_PREFIX = re.compile(r"\A\w+://(?:[^/?#]*@)?(?:www\.)?")


@dataclass(slots=True)
class Additions:
    added: int = 0
    known: int = 0
    unusable: list[str] = field(default_factory=list)
    """The titles of outlines whose address is not http or https."""


def _identity(url: str) -> str:
    """Equal for addresses that differ in scheme, www, a last slash or the parameters' order."""
    with suppress(ValueError):
        url = canonicalize_url(url)
    address, _, query = _SITE_PREFIX.sub("", url).partition("?")
    return f"{address.rstrip('/')}?{query}"


def _name_for(feed: Subscription, taken: set[str]) -> str:
    words = re.findall(
        r"[^\W_]+", unicodedata.normalize("NFC", re.sub("['’]", "", fold(feed.title)))
    )
    name = "-".join(words)
    if len(name) > _LONGEST_NAME:
        name = name[: _LONGEST_NAME + 1].rsplit("-", 1)[0][:_LONGEST_NAME]
    if not name or "://" in feed.title:  # readers fall back on the address, key and all
        name = default_name(feed.url)
    candidate, number = name, 1
    while candidate in taken:
        number += 1
        candidate = f"{name}-{number}"
    return candidate


class Roster:
    """It reads no `${NAME}` that is unset, so it works without the service's environment."""

    def __init__(self, path: Path) -> None:
        if not path.exists():
            raise InputError(
                f"{path}: no such file. Write one with `newsvane init`, or pass --config."
            )
        tables = read_toml(path).get("feeds", [])
        if not isinstance(tables, list) or not all(
            isinstance(table, dict) and isinstance(table.get("url"), str) for table in tables
        ):
            raise mistake(path, ["feeds"], "write each as [[feeds]], with a `url`")
        self.feeds = [
            Subscription(str(table.get("name", default_name(table["url"]))).strip(), table["url"])
            for table in tables
        ]
        self._path = path
        self._text = path.read_bytes().decode()

    @property
    def names(self) -> list[str]:
        return [feed.title for feed in self.feeds]

    @contextmanager
    def _editing(self) -> Iterator[tomlkit.TOMLDocument]:
        bare = self._text.removeprefix("\ufeff")
        document = tomlkit.parse(bare.replace("\r\n", "\n"))
        yield document
        edited = document.as_string().replace("\n", "\r\n" if "\r\n" in bare else "\n")
        self._text = self._text.removesuffix(bare) + edited

    def add(self, subscriptions: Iterable[Subscription]) -> Additions:
        forms = (os.path.expandvars, public_url)  # the second is how an export has it
        known = {_identity(form(feed.url)) for feed in self.feeds for form in forms}
        taken, additions, tables = set(self.names), Additions(), []
        for feed in subscriptions:
            try:
                url = Feed(url=feed.url).url
            except ValueError:
                additions.unusable.append(_name_for(feed, set()))
                continue
            if _identity(url) in known:
                additions.known += 1
                continue
            known.add(_identity(url))
            taken.add(name := _name_for(feed, taken))
            tables.append({"name": name, "url": url})
            self.feeds.append(Subscription(name, url))
        additions.added = len(tables)
        if tables:
            self._append(tables)
        return additions

    def _append(self, tables: list[dict[str, str]]) -> None:
        with self._editing() as document:
            if isinstance(inline := document.get("feeds"), Array):
                inline.extend(tables)
                return
        # At the very end, so that no comment is parted from the table that it is about.
        newline = "\r\n" if "\r\n" in self._text else "\n"
        gap = newline * (1 if self._text.endswith("\n") else 2) if self._text else ""
        self._text += gap + tomlkit.dumps({"feeds": tables}).replace("\n", newline)

    def rename(self, old: str, new: str) -> None:
        index = self.names.index(old)
        with self._editing() as document:
            document["feeds"][index]["name"] = new
        self.feeds[index] = Subscription(new, self.feeds[index].url)

    @contextmanager
    def saving(self) -> Iterator[None]:
        """Write the edits beside the file, and put them in its place if the block succeeds."""
        target = self._path.resolve()
        try:
            with tempfile.TemporaryDirectory(dir=target.parent, prefix=".newsvane-") as folder:
                draft = Path(folder, target.name)
                with draft.open("wb") as file:
                    file.write(self._text.encode())
                    file.flush()
                    os.fsync(file.fileno())
                # The service often reads the file through its group.
                owner = target.stat()
                os.chown(draft, owner.st_uid if os.geteuid() == 0 else -1, owner.st_gid)
                shutil.copymode(target, draft)
                yield
                draft.replace(target)
        except OSError as error:
            raise InputError(f"{self._path}: it cannot be rewritten: {error.strerror}.") from None
