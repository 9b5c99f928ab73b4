"""Sending messages through Apprise."""

import logging

import apprise

from pipeline.config import Alert
from pipeline.errors import InputError
from pipeline.outputs.messages import Message

_SEND_SECONDS = 30


class Notifier:
    def __init__(self, rule: Alert) -> None:
        logging.getLogger("apprise").disabled = True  # its lines quote URLs, which are the secret
        self._apprise = apprise.Apprise()
        if not self._apprise.add(rule.notify):
            raise InputError(
                f'alerts "{rule.name}": notify: Apprise cannot use this URL. '
                'Write one such as "json://localhost:9000/hook".'
            )
        # Some services have no title, and Apprise then puts it in the body.
        self.room = max(40, min(int(service.body_maxlen) for service in self._apprise) - 100)

    def send(self, message: Message) -> str | None:
        """Return None on delivery, or else what went wrong, in words that hold no secret."""
        delivered = self._apprise.notify(
            message.body,
            message.title,
            body_format=apprise.NotifyFormat.TEXT,
            timeout=_SEND_SECONDS,
        )
        return None if delivered else "the receiver refused it, or did not answer"
