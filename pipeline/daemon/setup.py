"""Everything that the configuration decides, loaded together so that a reload is all or nothing."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from pipeline.config import Config, Feed, load_config
from pipeline.errors import InputError

if TYPE_CHECKING:
    from pipeline.labelling import Classifier
    from pipeline.outputs.notifier import Notifier


@dataclass(frozen=True)
class Setup:
    config: Config
    feeds: dict[str, Feed]
    feeds_digest: str
    watchlist_digest: str
    classifier: "Classifier | None"
    """None for a daemon that only polls."""
    notifiers: "dict[str, Notifier]"


def _digest(parts: Iterable[str]) -> str:
    return hashlib.sha256("\n".join(sorted(parts)).encode()).hexdigest()[:12]


def load_setup(path: Path) -> Setup:
    config = load_config(path)
    classifier, notifiers = None, {}
    if config.alerts:
        from pipeline.outputs.notifier import Notifier  # Apprise takes a while to import

        try:
            notifiers = {rule.name: Notifier(rule) for rule in config.alerts}
        except InputError as error:
            raise InputError(f"{path}: {error}") from None
    if config.role != "poll":
        from pipeline.labelling import load_classifier

        classifier = load_classifier(config.model)
        classifier.check()
    feeds = {feed.name: feed for feed in config.feeds}
    holdings = _digest(holding.model_dump_json() for holding in config.watchlist)
    return Setup(config, feeds, _digest(feeds), holdings, classifier, notifiers)
