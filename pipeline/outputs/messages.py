"""The text of alerts. Chat services read markup and mentions in it, so feed text is disarmed."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from urllib.parse import quote

from pipeline.records import Label, Notice

# Each service escapes differently and some not at all, but none acts on a look-alike.
_LOOK_ALIKES = str.maketrans("@<>[]*_~`|\\#{}", "＠‹›［］∗＿∼ʼ¦＼＃｛｝")
_ENTITY = re.compile(r"&(?=\w+;)")
_LINK_OR_EMOJI = re.compile(r":(?=//|[a-zA-Z+])")
_ROOM_FOR_THE_REST = 80


@dataclass(frozen=True)
class Message:
    title: str
    body: str


def _inert(text: str) -> str:
    return _LINK_OR_EMOJI.sub("꞉", _ENTITY.sub("＆", text.translate(_LOOK_ALIKES)))


def _verdict(notice: Notice) -> str:
    if notice.risk and notice.label is not Label.NEGATIVE:
        return "possible bad news"
    return notice.label.replace("_", " ")


def _heading(notice: Notice) -> str:
    return f"{', '.join(notice.symbols) or 'Headline'}: {_verdict(notice)}"


def _text(notice: Notice) -> str:
    # The quotes keep a title that starts with "/" or "-" from reading as a command or a list.
    return f"“{_inert(notice.title)}” ({_inert(notice.source)})"


def single(notice: Notice, room: int) -> Message:
    """One headline, in at most `room` characters."""
    text = _text(notice)[:room]
    linked = f"{text}\n{quote(notice.url, safe='/:?&=#%+,')}" if notice.url else text
    return Message(_heading(notice), linked if len(linked) <= room else text)


def digest(notices: Sequence[Notice], room: int) -> Message:
    """As many headlines as fit in `room` characters, and a count of the rest."""
    symbols = Counter(symbol for notice in notices for symbol in notice.symbols)
    about = ", ".join(f"{symbol} {count}" for symbol, count in symbols.most_common(12))
    lines: list[str] = []
    for index, notice in enumerate(notices):
        line = f"{_heading(notice)}: {_text(notice)}"
        room -= len(line) + 1
        if room < _ROOM_FOR_THE_REST:
            lines.append(f"And {len(notices) - index} more, which are in the alerts table.")
            break
        lines.append(line)
    return Message(f"{len(notices)} headlines" + (f": {about}" if about else ""), "\n".join(lines))
