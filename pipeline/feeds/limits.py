"""How much a feed may ask of us, and the error for one that gives nothing."""

MAX_BODY = 16 * 2**20
"""Bytes, after decompression."""
MAX_REDIRECTS = 10
MAX_ENTRIES = 10_000
MAX_TAGS = 1_000_000
"""XML tags, or JSON values, in one document."""
MAX_ENTITY = 64
"""Bytes that an entity declared in a DTD may stand for."""
MAX_TITLE = 1_000
"""Characters. A longer title is cut."""
MAX_URL = 4_096
"""Characters. A longer link is dropped."""
MAX_FIELD = 16_384
"""How much of one field's markup is looked at."""
MAX_RETRY_AFTER = 86_400.0
"""Seconds."""


class FeedError(Exception):
    """A poll cannot go on. The message is for users, and quotes nothing unchecked."""

    def __init__(self, cause: str, *, gone: bool = False, retry_after: float | None = None):
        super().__init__(cause)
        self.gone = gone
        self.retry_after = retry_after


def over_limit(what: str, limit: int) -> FeedError:
    return FeedError(f"the feed has more than the limit of {limit:,} {what}")
