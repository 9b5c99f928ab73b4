"""The wordings by which a firm comments, and those of its own affairs. All match folded text."""

import re


def _any(words: str) -> str:
    """A pattern for any of these, in which `_` stands for a space."""
    return "(?:" + "|".join(words.split()).replace("_", " ") + r")\b"


HOUSE = re.compile(
    r"bank|\b"
    + _any(
        r"""securities capital research financial investments? asset partners advis[eo]rs ratings?
        yatirim menkul portfoy finans\w* kredi j\W*p\W*morgan\w* morgan goldman citi citigroup bofa
        merrill fargo barclays hsbc ubs suisse bnp societe socgen ing bbva garanti qnb teb tskb
        santander unicredit nomura mizuho mufg macquarie jefferies stifel evercore bernstein baird
        oppenheimer wedbush needham sandler cowen truist raymond cantor keycorp rbc bmo cibc td
        chartered lazard blackrock vanguard pimco fidelity schwab invesco moody fitch s&p
        morningstar gartner"""
    )
)
_STAFF = _any(
    r"""analysts? strategists? economists? research(?:ers)? survey poll study
    analist\w* stratejist\w* (?:bas)?ekonomist\w* uzman\w* arastirma\w* anket\w*"""
)
_SAYS = _any(
    r"""says? said sees? saw warns? warned warning expects? predicts? forecasts? thinks? believes?
    estimates projects flags? cautions? notes argues suggests? finds reckons tells advises urges
    doubts explains touts highlights identifies reveals calls weighs_in sounds"""
)
_RATES = _any(
    r"""(?:double.)?(?:down|up)grade[sd]? initiate[sd] reiterate[sd] recommends? likes loves
    favou?rs prefers
    (?:(?:is|turns?|stays?|remains?|gets|goes)_)?(?:more_|less_)?(?:bullish|bearish)
    (?:is|turns?|stays?|remains?)_(?:cautious|upbeat|optimistic|positive|negative)_on"""
)
_CHANGES = _any(
    r"""raise[sd]? lifts? lifted hikes? boosts? bumps? ups increases? cuts? lowers? lowered trims?
    slash(?:es|ed)? reduces? drops revises? revamps resets? adjusts? updates? tweaks sets? keeps?
    maintains? (?:re)?affirms? sticks stays starts resumes reinstates rates names picks adds removes
    puts places gives has issues offers makes delivers sends backs moves doubles pushes delays
    unveils"""
)
A_CALL = re.compile(
    r"\b"
    + _any(
        r"""price_targets? target_price pt (?:over|under|equal).?weight (?:out|under)perform
        ratings?
        (?:to|at|a|with|on)_\W?(?:buy|sell|hold|neutral)(?=\W*$|\W*[,;:]|_(?:on|from|as|after|amid))
        (?:buy|sell|hold|neutral)_(?:on|call) coverage_(?:of|on) picks? conviction_list focus_list
        bullish bearish upside junk target_(?:to|on|for)_\S*\d stocks_(?:to|that|for|with)"""
    )
)
A_VIEW = re.compile(r"\b" + _any(r"targets? forecasts? outlook estimates? view call odds warning"))
MARKETS = re.compile(
    r"\b"
    + _any(
        r"""s&p stocks equities market markets(?!_revenue) oil brent crude gold silver copper
        bitcoin dollar euro lira yuan gdp u_?s_growth econom\w+ recession inflation fed
        rate_(?:cut|hike)s? corporate companies sector global"""
    )
)
ITSELF = re.compile(r"\b" + _any(r"it(?!_s_time) its itself we our own (?:the|says)_(?:bank|firm)"))
# "X says will close a unit" leaves out the "it".
NO_SUBJECT = re.compile(
    _any(r"will to has had is was won may could should\w* would not no bank firm")
)
VERB = re.compile(_any("will could should may might can must is has needs stock shares"))
MARKET_TALK = re.compile(
    r"\b"
    + _any(
        r"""s&p_500 stock_market (?:these|\d+)_(?:\w+_){0,2}stocks (?:bull|bear)_market bullish
        bearish (?:gold|oil|silver|copper)_(?:price_)?(?:forecast|outlook|target)s?
        (?:message|verdict|call|take)_on stock_(?:message|verdict|call|forecast|warning)"""
    )
)
ITS_SHARES = re.compile(
    r"^[\w']* ?(?:\(|,|and |stock\b|shares)|\b"
    + _any(
        r"""leads? drags? lifts? weighs? rises? falls? gains? drops?(?!_\w+_message) slides? sinks?
        tumbles? jumps? surges? plunges? joins? (?:out|under)performs? beats? miss\w* etfs? funds?
        worst best_perform\w+ loser gainer"""
    )
)
OWN_AFFAIRS = re.compile(
    r"\b"
    + _any(
        r"""profits? earnings revenues? income loss(?:es)? costs? expenses? charges? provisions?
        fees margins? results guidance outlook dividend buybacks? job_cuts layoffs staff employees
        bankers headcount bonus(?:es)? pay executives? ceo cfo customers? accounts branch(?:es)?
        systems breach hack\w* outage glitch probes? investigat\w+ fined? lawsuit scandal exposure
        unit write.?downs? q[1-4] quarter nii clients? cyber\w* data households deposits? loans?
        trading jobs workers traders? business settle\w* fraud regulators?"""
    )
)
TROUBLE = re.compile(
    r"\b"
    + _any(
        r"""sued accused charged fined probed? investigat\w+ lawsuit settle[sd]? settlement exposure
        (?:is_|was_)?(?:hit|hurt)_by (?:cost|costs|owes?|owed)_it resigns? quits? fired arrested"""
    )
)
NAME_GOES_ON = (
    r"(?:\.|'s?| ?\([^)]*\)|,? (?:inc|corp|co|& co|group|chase|sachs|securities|global"
    r"|asset management|yatirim|portfoy|menkul degerler)\b)*"
)
SPEAKS = re.compile(
    rf"{NAME_GOES_ON}(?P<who>(?:,| and| &)?(?: [\w.&-]+){{0,4}}?),? "
    rf"(?:just |now |still |also )?(?:(?P<rates>{_RATES})|(?P<says>{_SAYS})|{_CHANGES})"
)
STAFF_SPEAKS = re.compile(rf"{NAME_GOES_ON}(?:n?[iu]n)?(?: [\w.-]+){{0,2}} {_STAFF}")
COLON = re.compile(rf"{NAME_GOES_ON} ?:")
ENDS = re.compile(rf"{NAME_GOES_ON}\W*$")
CREDITED = re.compile(rf"\b(?:says?|said|warns?|according to|per|{_STAFF} (?:at|from|of)) $")
RATED_BY = re.compile(
    r"\b"
    + _any(
        r"""(?:down|up)grade[sd]? initiated reiterated rated ratings? target pt picks? buy sell hold
        neutral (?:over|under|equal).?weight (?:out|under)perform"""
    )
    + r"[^,;:]* (?:at|by|from) $|\b(?:call|nod|warning|note|endorsement|message) from $"
)
ITS_CALL = re.compile(
    rf"{NAME_GOES_ON}(?: (?:new|latest|top|favou?rite|\d+))* "
    + _any(r"(?:down|up)grade picks (?:buy|sell)_rating bull bear conviction_list stocks")
    + rf"|{NAME_GOES_ON} (?:price )?target (?:cut|hike|raise)\b"
)
SAID_OF_IT = re.compile(r" ?(?:by|at|to|from|after|as|on (?:weak|strong)\w*)\b|\W*$|[,;:]")

TR_OPINION = re.compile(
    r"\b(?:hedef fiyat|tavsiye|oneri|onerdi|analiz|yorum|model portfoy|favori|senaryo|iyimser"
    r"|kotumser|karamsar|not(?:unu|larini)\b|gorunumunu|(?:al|sat|tut)\W* (?:dedi|verdi))"
)
# These fit a firm's own guidance too, so they count only beside an outside topic.
TR_OUTLOOK = re.compile(
    r"\b(?:hedefi|tahmin|beklenti|ongor|rapor(?!la)|degerlendir|uyar(?:i|di|iyor)|bekl[ei]m?i?yor"
    r"|isaret et|mesaj|dikkat cek)"
)
TR_MARKETS = re.compile(
    r"\b(?:enflasyon|faiz|dolar(?:/|da\b)|dolar (?:tahmin|beklenti|uyari)|altin(?:da)?\b"
    r"|gumus|petrol|borsa|piyasa|kripto|bitcoin|ekonomi|resesyon|kur\b|tl\b|lira|dolar|turk|tcmb|fed\b|sektor"
    r"|bankalar|hisse)"
)
TR_OWN_AFFAIRS = re.compile(
    r"\b(?:kar(?:i|ini|inda|lilik|liligi)?\b|zarar|temettu|bilanco|bedel(?:li|siz)|sendikasyon|ceza"
    r"|musteri|calisan|personel|sube|siber|dolandirici|ariza|kesinti|istifa|kendi|faaliyet rapor"
    r"|surdurulebilirlik|\w{2,}[iu]m[iu]z\w*|\w+(?:[iu]yoruz|[ae]c[ae]giz|[dt][iu]k|m[iu]yoruz)\b)"
)
TR_SPEAKER = re.compile(rf"{NAME_GOES_ON}(?![\w'])(?! icin| hisse| hedef| paylar| ve )")
TR_ACCORDING_TO = re.compile(rf"{NAME_GOES_ON}[ny]?[ae] gore\b")
TR_ITS_OPINION = re.compile(rf"{NAME_GOES_ON}n?[iu]n\b")
TR_PASSIVE = re.compile(r"(?:[iu]l|[aeiu]n|ed[iu]l)(?:d[iu]|[iu]yor)\b")
