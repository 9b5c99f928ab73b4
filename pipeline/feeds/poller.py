"""Polling one feed among many: wait for a place, fetch, and parse what has changed."""

import asyncio
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime, timedelta
from tempfile import SpooledTemporaryFile
from typing import IO, Self

import httpx

from pipeline.config import Feed, Polling
from pipeline.feeds.causes import error_cause
from pipeline.feeds.connections import Host, host_of
from pipeline.feeds.fetch import Download, Fetcher
from pipeline.feeds.gate import Gate
from pipeline.feeds.keys import Secrets
from pipeline.feeds.limits import FeedError
from pipeline.headlines.text import one_line
from pipeline.records import Answer, Failure, Validators

REFRESH_AFTER = timedelta(hours=4)
"""A wrong Last-Modified gives 304 for ever, so validators are trusted only this long."""

_AT_ONCE = 16
_CEILING = 512
_HOST_CEILING = 256
_BODY_IN_MEMORY = 2**18
_HUGE_BODY = 2**20
_LOOKUP_THREADS = 128


def _trusted(validators: Validators, now: datetime) -> Validators:
    if validators.downloaded_at and abs(now - validators.downloaded_at) < REFRESH_AFTER:
        return validators
    return Validators(body_hash=validators.body_hash)


def _read(body: IO[bytes], feed: Feed, download: Download, validators: Validators) -> Answer:
    from pipeline.feeds.parse import parse  # a pass that finds nothing changed has no use for it

    body.seek(0)
    parsed = parse(body.read(), feed, address=download.address, content_type=download.content_type)
    return Answer(validators, *parsed)


class Poller:
    """Use it in an `async with`, and call `poll` for any number of feeds at once."""

    def __init__(self, polling: Polling) -> None:
        self._fetcher = Fetcher(polling)
        self._overall = Gate(max(_AT_ONCE, polling.per_host), _CEILING, patience=0.25)
        self._hosts: dict[Host, Gate] = defaultdict(
            lambda: Gate(polling.per_host, _HOST_CEILING, patience=0.75)
        )
        # Huge documents take turns on their own thread, which bounds memory and lets the rest by.
        self._parser = ThreadPoolExecutor(1, "parse")
        self._huge_parser = ThreadPoolExecutor(1, "parse-huge")

    async def __aenter__(self) -> Self:
        # Names are looked up on the loop's default threads, and six dead ones would take them all.
        asyncio.get_running_loop().set_default_executor(ThreadPoolExecutor(_LOOKUP_THREADS))
        return self

    async def __aexit__(self, *_: object) -> None:
        for parser in (self._parser, self._huge_parser):
            parser.shutdown(wait=False, cancel_futures=True)
        await self._fetcher.close()

    async def poll(self, feed: Feed, validators: Validators, now: datetime) -> Answer | Failure:
        """Nothing that a feed does makes this raise."""
        try:
            return await self._poll(feed, _trusted(validators, now), now)
        except Exception as error:
            known = error if isinstance(error, FeedError) else FeedError(error_cause(error))
            cause = one_line(Secrets(feed).hidden_in_message(str(known)))
            return Failure(cause, known.gone, known.retry_after)

    async def _poll(self, feed: Feed, known: Validators, now: datetime) -> Answer:
        url = httpx.URL(feed.url)
        # The overall place is kept while parsing, so that bodies do not pile up unread.
        async with self._hosts[host_of(url)].place() as at_host, self._overall.place() as overall:
            with SpooledTemporaryFile(_BODY_IN_MEMORY) as body:
                with at_host.timed(), overall.timed():
                    download = await self._fetcher.fetch(feed, url, known, now, body)
                at_host.leave()
                if download is None:
                    return Answer(known)
                validators = Validators(
                    download.etag, download.last_modified, download.body_hash, now
                )
                if download.body_hash == known.body_hash:
                    return Answer(validators)
                parser = self._parser
                if body.tell() > _HUGE_BODY:
                    parser = self._huge_parser
                    overall.leave()
                return await asyncio.get_running_loop().run_in_executor(
                    parser, _read, body, feed, download, validators
                )
