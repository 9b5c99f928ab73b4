"""Reading a response's body whole, or not at all, in bounded memory."""

import hashlib
import zlib
from collections.abc import Iterator
from typing import IO

import httpx

from pipeline.feeds.limits import MAX_BODY, FeedError

_STEP = 2**18
_GZIP_OR_ZLIB = zlib.MAX_WBITS | 32
_TOO_LARGE = f"the body is larger than the limit of {MAX_BODY // 2**20} MiB"


class _Inflater:
    """httpx's own inflates a chunk to any size, and takes half a stream for a whole one."""

    def __init__(self, first: bytes) -> None:
        # Servers that say "deflate" send it with zlib's header or without.
        self._format = _GZIP_OR_ZLIB if first[0] == 0x1F or first[0] & 15 == 8 else -zlib.MAX_WBITS
        self.stream = zlib.decompressobj(self._format)
        self._padded = False

    def pieces(self, chunk: bytes) -> Iterator[bytes]:
        while not self._padded:
            if self.stream.eof:
                if not chunk:
                    return
                if chunk[0] != 0x1F:  # not another gzip member, so stray bytes after the end
                    self._padded = True
                    return
                self.stream = zlib.decompressobj(self._format)
            try:
                piece = self.stream.decompress(chunk, _STEP)
            except zlib.error:
                raise FeedError("the compressed body is damaged") from None
            yield piece
            chunk = self.stream.unused_data if self.stream.eof else self.stream.unconsumed_tail
            if not chunk and len(piece) < _STEP:
                return


async def read_body(response: httpx.Response, into: IO[bytes]) -> str:
    """Write the decompressed body to `into`, and give its hash."""
    coding = response.headers.get("content-encoding", "").strip().lower()
    if coding in {"br", "zstd", "compress"}:
        raise FeedError(f"the body is compressed with {coding}, though we asked for gzip")
    if int(response.headers.get("content-length", 0)) > MAX_BODY:
        raise FeedError(_TOO_LARGE)
    compressed = coding in {"gzip", "x-gzip", "deflate"}
    inflater = None
    hashed = hashlib.sha256()
    async for chunk in response.aiter_raw():
        if compressed and not inflater:
            inflater = _Inflater(chunk)
        for piece in inflater.pieces(chunk) if inflater else (chunk,):
            if max(into.tell() + len(piece), response.num_bytes_downloaded) > MAX_BODY:
                raise FeedError(_TOO_LARGE)
            hashed.update(piece)
            into.write(piece)
    if inflater and not inflater.stream.eof:
        raise FeedError("the compressed body is cut short")
    return hashed.hexdigest()[:32]
