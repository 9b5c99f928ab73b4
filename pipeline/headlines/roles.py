"""Whether a headline is about a firm, or only passes on the firm's opinion of something else.

A source mention raises no alert, so whatever is in doubt stays a subject.
"""

import re

from pipeline.headlines import role_cues as cues
from pipeline.headlines.text import fold
from pipeline.headlines.words import Title, is_ordinary
from pipeline.records import Role


def is_house(name: str) -> bool:
    """Whether the name is that of a bank, broker or rating agency, which comment for a living."""
    return bool(cues.HOUSE.search(fold(name)))


def role_of(title: Title, start: int, stop: int, *, ending: str, house: bool) -> Role:
    """The role of the firm that `words[start:stop]` name, the last with `ending` joined to it."""
    begin, end = title.span(start, stop)
    before, after = fold(title.text[:begin]), ending + fold(title.text[end:])
    if title.turkish:
        comments = (house and _signs_off(before, after)) or _comments_in_turkish(
            title, start, stop, after, house=house
        )
    elif house:
        comments = _house_comments(title, start, stop, before, after)
    else:
        comments = _company_comments(title, stop, before, after)
    return Role.SOURCE if comments else Role.SUBJECT


def _names_another(title: Title, start: int, stop: int) -> bool:
    """Whether `words[start:stop]` name someone before they come to a firm's own affairs."""
    for at in range(start, min(stop, len(title.words))):
        word = title.folded[at]
        if cues.OWN_AFFAIRS.match(word) or cues.TR_OWN_AFFAIRS.match(word):
            break
        named = title.words[at][0].isupper() and not title.is_suffix(at) and word.isalpha()
        if named and len(word) > 2 and (title.case_tells(at) or not is_ordinary(word)):
            return True
    return False


def _about_others(title: Title, start: int, stop: int) -> bool:
    """Whether a house's statement, `words[start:stop]`, is about something other than itself."""
    statement = " ".join(title.folded[start:stop]).replace(" & ", "&")
    if start and cues.NO_SUBJECT.match(statement):
        return False
    own = cues.ITSELF.search(statement) or cues.OWN_AFFAIRS.search(statement)
    if not own:
        return bool(statement)
    lead = statement[: own.start()]
    at = start + len(Title(lead).words)
    if cues.ITSELF.match(own[0]):
        # "Acme will miss its target" is Acme's; in "Acme's fall will hit its profit", who knows.
        verb = next((i for i in range(start + 1, at) if cues.VERB.match(title.folded[i])), start)
        return verb > start and _names_another(title, verb - 1, verb)
    return bool(cues.MARKETS.search(" ".join(lead.split()[-2:]))) or _names_another(
        title, start, at
    )


def _signs_off(before: str, after: str) -> bool:
    """Whether the name stands alone after a sentence: "Oil will fall: X"."""
    return (
        before.endswith((": ", " - ", " -"))
        and before.count(" ") > 3
        and bool(cues.ENDS.match(after))
    )


def _house_comments(title: Title, start: int, stop: int, before: str, after: str) -> bool:
    if cues.RATED_BY.search(before) and not re.match(r"\W*(?:is |was )?$", before):
        return True
    if cues.TROUBLE.search(after):
        return False
    if cues.STAFF_SPEAKS.match(after):
        return not re.search(r"\b(?:leaves?|exits?|sues|dies|joins|jobs|layoffs)\b", after)
    if re.search(r"\b(?:at|in) (?:the )?$", before) and "conference" in after:
        return _names_another(title, 0, start)
    # In "Judge says X must pay", X says nothing.
    reported = re.search(r"\w (?:says?|said|warns?) $", before) and not cues.ENDS.match(after)
    if (cues.CREDITED.search(before) and not reported) or _signs_off(before, after):
        return _about_others(title, 0, start)
    end = len(title.words)
    if colon := cues.COLON.match(after):
        rest = stop + len(Title(colon[0]).words)
        # Writers also head an article about a firm with its name and a colon.
        topic = cues.MARKETS.search(after) or _names_another(title, rest, end)
        if "(" in colon[0] or re.search(r"\b(?:boss|ceo|chief)\b", after):
            return False
        return start == 0 and bool(topic) and _about_others(title, rest, end)
    if cues.ITS_CALL.match(after) and re.search(
        r"\b(?:after|on|following|despite|of|in) $", before
    ):
        return _names_another(title, 0, start)
    if (
        cues.ITS_CALL.match(after)
        and after.startswith("'")
        and not re.search("grade|target", after)
    ):
        return True
    talk = cues.MARKET_TALK.search(after) if title.opens_clause(start) else None
    if (
        talk
        and not cues.ITS_SHARES.search(after)
        and not cues.OWN_AFFAIRS.search(after[: talk.start()])
    ):
        return True
    return _house_speaks(title, start, stop, after)


def _house_speaks(title: Title, start: int, stop: int, after: str) -> bool:
    end = len(title.words)
    speaks = cues.SPEAKS.match(after)
    if not speaks or not _speaks_itself(title, stop, speaks["who"]):
        return False
    said, rest = after[speaks.end() :], stop + len(Title(speaks[0]).words)
    if speaks["rates"]:
        return _rates_another(title, rest, speaks["rates"], said)
    if speaks["says"]:
        if re.match(r"\W*$|[.;:]", said):
            return _about_others(title, 0, start)
        if "(" in speaks[0] and speaks["says"] in ("sees", "saw"):
            return False
        # Its officers are more often on its own affairs.
        if re.search(r"ceo|cfo|chief|boss|president|chair", speaks["who"]):
            return bool(cues.MARKETS.search(said)) and _about_others(title, rest, end)
        return _about_others(title, rest, end)
    if cues.SAID_OF_IT.match(said):
        return False
    if cues.A_CALL.search(said):
        return True
    view = cues.A_VIEW.search(said)
    if not view or not _about_others(title, rest + said.startswith(" its "), end):
        return False
    # "X cuts its outlook as the economy slows" names the economy only as a cause.
    topic = said if re.match(" (?:for|of) ", said[view.end() :]) else said[: view.start()]
    return bool(cues.MARKETS.search(topic)) or _names_another(
        title, rest, rest + len(Title(topic).words) + (2 if view[0] == "target" else 0)
    )


def _speaks_itself(title: Title, stop: int, who: str) -> bool:
    """Whether the words between a firm and a verb are only its people or other firms."""
    officers = (
        r"(?:ceo|cio|chief|boss|head|chair\w*|president|exec\w*|top|chartist|quant|bank|and|of|&)$"
    )
    return all(re.match(officers, word) or not is_ordinary(word) for word in Title(who).folded)


def _rates_another(title: Title, rest: int, verb: str, said: str) -> bool:
    if verb.endswith("ed") and cues.SAID_OF_IT.match(said):
        return False
    if verb.endswith(("grade", "upgrades", "upgraded", "reiterates", "initiates")):
        # A bank also upgrades its app, and reiterates its guidance.
        return bool(cues.A_CALL.search(said) or cues.MARKETS.search(said)) or (
            not said.startswith(" its ") and _names_another(title, rest, len(title.words))
        )
    return _about_others(title, rest, len(title.words))


def _company_comments(title: Title, stop: int, before: str, after: str) -> bool:
    """Other firms mostly speak of their own trade, so only an analyst's call counts."""
    if cues.STAFF_SPEAKS.match(after) and re.match(r" (?:analyst|strategist|economist) sa", after):
        return True
    speaks = cues.SPEAKS.match(after)
    if (
        not speaks
        or speaks["who"]
        or "(" in speaks[0]
        or cues.SAID_OF_IT.match(said := after[speaks.end() :])
    ):
        return False
    rest = stop + len(Title(speaks[0]).words)
    if said.startswith(" its ") or (cues.A_CALL.match(said.lstrip(" '\"")) and " on " not in said):
        return False
    if not _names_another(title, rest, rest + 1):
        return False
    return "downgrade" in speaks[0] or bool(re.search(r"price target|weight\b|perform\b", said))


def _comments_in_turkish(title: Title, start: int, stop: int, after: str, *, house: bool) -> bool:
    end = len(title.words)
    another = _names_another(title, stop, end)
    if not house:
        call = re.search(r"hedef fiyat|tavsiyesini", after) and not cues.TR_PASSIVE.search(after)
        return bool(call and start == 0 and another and re.match(r",|'?n?[dt][ae]n\b", after))
    if cues.TR_ACCORDING_TO.match(after) or cues.STAFF_SPEAKS.match(after):
        return True
    if cues.TR_OWN_AFFAIRS.search(after) and not another:
        return False
    if cues.COLON.match(after):
        return bool(another or cues.TR_MARKETS.search(after) or cues.TR_OPINION.search(after))
    outside = (another or cues.TR_MARKETS.search(after)) and not cues.TR_OWN_AFFAIRS.search(after)
    opinion = cues.TR_OPINION.search(after) or (outside and cues.TR_OUTLOOK.search(after))
    if not opinion:
        return False
    if cues.TR_ITS_OPINION.match(after):
        # "X'in altın tahmini" is X's; "X'in hedef fiyatı" and "X'in notu" are someone else's.
        return not opinion[0].startswith(("hedef", "tavsiye", "not", "gorunum")) or another
    # In "Fitch, X hisseleri için ..." and "Y'den X tavsiyesi" the opinion is someone else's.
    if re.match(rf"{cues.NAME_GOES_ON}n?[dt][ae]n\b", after):
        return True
    leads = title.opens_clause(start) or title.before(start) in ("devi", "bankasi", "banka")
    return leads and bool(cues.TR_SPEAKER.match(after)) and not cues.TR_PASSIVE.search(after)
