"""Telling a ticker from a word or an abbreviation with the same letters."""

import re

from pipeline.headlines.words import Title, is_ordinary, word_set

_EXCHANGES = word_set(
    """nyse nasdaq nasdaqgs nasdaqgm nasdaqcm nysearca nyseamerican nysemkt arca amex bats cboe otc
    otcmkts otcpk otcqx bist ist ibse lse lon aim tsx tsxv tse tyo asx xtra etr fra epa enxtpa
    enxtam ams swx six bit bme hkex hkg sehk nse nsei bse krx sgx jse"""
)
_MARKETS = "IS|E|O|N|K|OQ|US|L|TO|DE|PA|AS|MI|MC|SW|HK|T|AX|NS|KS"
_DECORATED = re.compile(rf"^(?:[$#]|\w+: ?)|\.(?:{_MARKETS})$| [A-Z]{{2}}(?: EQUITY)?$")
_MARKET_AFTER = re.compile(rf"(?:\.(?:{_MARKETS})|:(?:US|TI))\b(?![.&])")
_OPENED = re.compile(r"[(\[<](?:[A-Z.:]+[,;/] ?)* ?$")
_CLOSED = re.compile(r"(?:[,;/] ?[A-Z.:]+)* ?[)\]>]")
_SHARES = re.compile(r"stock$|shares$|hisse|paylar")
# Each is some company's ticker, or could be, and means something else in nearly every headline.
_ABBREVIATIONS = word_set(
    """a i d r us usa uk eu un uae ab abd ai ar vr ev tv pc it hr pr pm am mp ms dr ok ny la dc ceo
    cfo coo cto ipo etf eps pe pt roe roi gdp cpi ppi pmi fed sec ftc fcc faa fda doj irs epa imf
    ecb wto who ice esg lng nft suv diy dna rna api app cpu gpu ram ssd hdd usb atm vip vat max
    llc plc ag sa se co usd eur try tl btc eth spk kap kdv gyo bes sgk bist opec nato nyse reit
    spac fifa uefa nasa fomc tcmb bddk tuik"""
)


def ticker_of(symbol: str) -> str:
    """The code that headlines use: THYAO for THYAO.IS, NET for NYSE:NET."""
    return _DECORATED.sub("", symbol) or symbol


def is_abbreviation(folded: str) -> bool:
    return folded in _ABBREVIATIONS


def is_ticker(title: Title, start: int, stop: int, *, initials: bool) -> bool:
    """Whether these words, which spell a ticker, are written as one.

    `initials` says that the code also abbreviates the company's name, as GM does.
    """
    begin, end = title.span(start, stop)
    before, code, after = title.text[:begin], title.text[begin:end], title.text[end:]
    folded = "".join(title.folded[start:stop])
    if " " in code or re.match(r"&|-\d", after) or before.endswith("&"):
        return False
    if re.search(r"(?<!\w)\$$", before[-2:]):
        return not code.isdigit()
    # "Nasdaq: A rally" and "BIST: NET SATIŞ" are sentences.
    joined = title.gaps[start] == ":" or (title.gaps[start] == ": " and _CLOSED.match(after))
    if start and joined and title.folded[start - 1] in _EXCHANGES:
        return True
    if _MARKET_AFTER.match(after) and not before.endswith(".") and code == code.upper():
        return len(code) > 1 or bool(_OPENED.search(before))
    if code.isdigit() or is_abbreviation(folded):
        return False
    coined = len(folded) > 2 and not is_ordinary(folded)
    if before.endswith("#"):
        return coined or code.isupper()
    if not code.isupper():
        # Editors write Borsa İstanbul's five-letter codes as names too: Thyao'da.
        return coined and len(code) == 5 and code.istitle() and title.turkish
    if _OPENED.search(before) and _CLOSED.match(after):
        return True
    if title.text.isupper():
        return coined and (len(folded) > 3 or initials or title.is_suffix(stop))
    if coined or (initials and len(folded) > 1):
        return True
    return _stands_out(title, start, stop) and (
        bool(_SHARES.match(title.after(stop)))
        or (len(folded) > 1 and title.is_suffix(stop))
        or (len(folded) > 3 and title.turkish and not after.startswith((":", "!")))
    )


def _stands_out(title: Title, start: int, stop: int) -> bool:
    """Capitals mean nothing inside a run of capitals, or on the A of Class A."""
    return title.before(start) not in ("class", "series", "plan") and not (
        (title.before(start) and title.words[start - 1].isupper())
        or (title.after(stop) and title.words[stop].isupper())
    )
