"""Telling a company from the ordinary word that it is named after: Target, Visa, Garanti."""

import re

from pipeline.headlines.words import Title, Usage, is_ordinary, usage, word_set

# Phrases in which a well-known name is never the company, whatever their letter case.
OTHER_SENSES = (
    *("big apple", "apple growers", "apple farmers", "apple harvest", "apple orchard"),
    *("apple juice", "apple pie", "apple cider", "amazon rainforest", "amazon rain forest"),
    *("amazon deforestation", "amazon river", "amazon basin", "amazon jungle", "amazon forest"),
    *(
        "amazon wildfires",
        "amazon tribe",
        "amazon ormanları",
        "brazilian amazon",
        "brazil's amazon",
    ),
    *("delta variant", "delta varyantı", "niger delta", "mekong delta", "river delta"),
    *("shell company", "shell companies", "shell firms", "shell game", "meta analysis"),
    *("oracle of omaha", "alphabet soup", "price target", "golden visa"),
    *("ups and downs", "mavi vatan", "mavi marmara", "mavi bayrak", "şok edici"),
)
_OF_A_COMPANY = re.compile(
    r"(?:inc|corp|corporation|plc|ltd|group|holding|stock|shares|shareholders?|investors|earnings"
    r"|profits?|revenues?|sales|results|q[1-4]|quarter(?:ly)?|dividend|buyback|guidance|outlook"
    r"|ceo|cfo|boss|chair(?:man)?|execs?|executives?|founder|board|stores?|shoppers|customers"
    r"|employees|staff|layoffs|boycott|ipo)$"
)
_OF_A_COMPANY_TR = re.compile(
    r"(?:kar(?:i|ini|inda|lilig\w+)?|zarar(?:i|ini)?|bankasi\w*|holding|grubu\w*|ceo|bedel(?:li|siz)"
    r"|(?:hisse|bilanco|temettu|ciro|ceyre[kg]|magaza|market|sube|sendikasyon|tahvil|bono|ihrac"
    r"|borc|kredi|sermaye|istirak|satislar)\w*)$"
)
# A company's name seldom has these after it, and an ordinary noun often does.
_AFTER_A_NOUN = word_set(
    """of between for price prices range rate rates date dates level levels zone rule rules ban bans
    fee fees curbs restrictions requirements applications applicants holders policy program
    programme scheme system waiver process processing fraud overstays crackdown trade trades deal
    year years week month time generation step steps up down off out the a an this that your
    raised lowered widens narrows"""
)
_BEFORE_A_NOUN = word_set(
    """a an the its their his her our your my this that no new to will would could can may might
    must not price stock"""
)
_BEFORE_A_NAME = word_set(
    """why how is has does did can will should could as after while but when if and or vs versus at
    from with against about in expect like than buy sell buying selling buys sues fines probes
    downgrades upgrades joins leaves says retailer rival giant maker &"""
)
_JOINS = word_set("and or & ve")
_VERBS = word_set(
    """to will may might could can would should must won did had just now still and & vs in on under
    hit cut set beat said sold lost paid fell rose sank took made got saw bought left shut told
    gave held kept led met ran slid quietly reportedly finally"""
)


def is_company(title: Title, start: int, stop: int, *, name: str) -> bool:
    """Whether these words, which spell `name`, stand for the company."""
    words, folded = title.words[start:stop], title.folded[start:stop]
    ordinary = all(map(is_ordinary, folded))
    inflected = title.is_suffix(stop)
    if all(word.islower() for word in words):
        if title.text.islower() or name.islower():
            return not ordinary or len(words) > 1 or _by_grammar(title, start, stop)
        return (len(words) > 1 and not ordinary) or (inflected and title.turkish)
    if name.isupper() and len(name) <= 3 and len(words) == 1 and not title.text.isupper():
        # Initials may spell a word, as UPS and THY do.
        if words[0].isupper() or not (ordinary or start) or (title.turkish and not ordinary):
            return True
        return title.case_tells(start) or _by_grammar(title, start, stop)
    if not ordinary:
        return True
    if len(words) > 1:
        # "The best buy", in Title Case.
        return (
            title.before(start) not in ("a", "the")
            or title.case_tells(start)
            or inflected
            or title.gaps[stop].endswith("(")
            or bool(_OF_A_COMPANY.match(title.after(stop)))
        )
    if title.case_tells(start):
        return not _inside_another_name(title, start, stop)
    return _by_grammar(title, start, stop)


def _inside_another_name(title: Title, start: int, stop: int) -> bool:
    """Cumberland Gap, Mavi Akım."""
    previous, following = title.before(start), title.after(stop)
    if _OF_A_COMPANY.match(following) or _OF_A_COMPANY_TR.match(following):
        return False
    if title.turkish:
        return (
            bool(following) and title.words[stop].istitle() and usage(following) is Usage.EVERYDAY
        )
    return (
        usage(title.folded[start]) is Usage.EVERYDAY
        and bool(previous)
        and title.words[start - 1].istitle()
        and not title.is_suffix(stop)
        and (title.case_tells(start - 1) or not is_ordinary(previous))
    )


def _by_grammar(title: Title, start: int, stop: int) -> bool:
    """Decide where a capital says nothing: at the start, in Title Case or in capitals."""
    if title.is_suffix(stop) and (title.turkish or title.before(start) not in _BEFORE_A_NOUN):
        return True
    if "-" in (title.gaps[start], title.gaps[stop]):
        other = title.folded[stop if title.gaps[stop] == "-" else start - 1 :][:1]
        return any(w in ("owned", "backed", "led") or usage(w) is Usage.NAME for w in other)
    if _in_a_list(title, start, stop):
        return True
    return (_in_turkish if title.turkish else _in_english)(title, start, stop)


def _in_turkish(title: Title, start: int, stop: int) -> bool:
    following = title.after(stop)
    if _OF_A_COMPANY_TR.match(following) or following in ("icin", "net"):
        return True
    if not (title.opens_clause(start) or "," in title.gaps[start]):
        return False
    if title.gaps[stop].strip() in (",", ":"):
        return True
    if any(map(_OF_A_COMPANY_TR.match, title.folded[stop:])):
        return True
    # An ordinary word at the start is mostly the first half of a compound: garanti süresi.
    compound = re.search(r"(?:s[iu]|l[ae]ri|kapsami)(?:n[dei]\w*|na)?$", following)
    return usage(title.folded[start]) is Usage.BOTH and not compound


def _in_a_list(title: Title, start: int, stop: int) -> bool:
    """Walmart, Target and Costco."""
    first = start - 1 - (title.before(start) in _JOINS)
    follows = first >= 0 and (title.gaps[start] == ", " or first < start - 1)
    second = stop + (title.after(stop) in _JOINS)
    leads = (
        (title.gaps[stop] == ", " or second > stop)
        and second < len(title.words)
        and usage(title.folded[second]) is Usage.NAME
        and title.before(start) in ("", "for", "on", "of", "to", *_BEFORE_A_NAME)
        and title.gaps[start] != ") "
    )
    return leads or (
        follows and not is_ordinary(title.folded[first]) and title.after(stop) not in _AFTER_A_NOUN
    )


def _in_english(title: Title, start: int, stop: int) -> bool:
    previous, following = title.before(start), title.after(stop)
    if previous in _BEFORE_A_NOUN - _BEFORE_A_NAME:
        return following in ("stock", "inc", "corp", "ceo", "store", "stores")
    mostly_a_name = usage(title.folded[start]) is Usage.BOTH
    opens = previous in _BEFORE_A_NAME or not (previous or title.gaps[start] == ") ")
    if start and title.folded[stop:] in (["cut"], ["cuts"], ["hike"], ["hikes"]):
        return False
    if _OF_A_COMPANY.match(following):
        return opens or mostly_a_name or following in ("stock", "inc", "corp", "ceo", "shares")
    if following in _AFTER_A_NOUN and previous not in ("at", "from"):
        return title.folded[stop : stop + 2] == ["price", "target"] or (
            opens and following in ("up", "down") and title.gaps[-1].startswith("%")
        )
    if mostly_a_name or not opens:
        return mostly_a_name
    if previous in ("at", "from") or not following or not is_ordinary(following):
        return True
    return (
        following in _VERBS
        or following.endswith(("s", "ed", "ing"))
        or any(map(_OF_A_COMPANY.match, title.folded[stop:]))
    )
