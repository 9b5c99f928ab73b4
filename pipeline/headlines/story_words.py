"""The words that outlets use for one thing, in English and Turkish. All are folded.

In `_SENSES`, a word that ends in `*` also stands for whatever starts with it.
"""

import re

from pipeline.headlines.words import word_set

# Words that say nothing about which event a headline reports.
FILLER = word_set(
    """a an the of to in on at for from by with as and or & but is are was were be been being has
    have had it its this that these those their his her will would may might could can after amid
    over into about than then due because following via per what why how who here there just now
    says say said report reports reported reportedly source sources exclusive breaking update
    updated news announces announce announced issues issued plans set inc corp corporation co ltd
    limited plc company companies firm group holding holdings nearly almost around some more citing
    cites s bloomberg reuters wsj ft cnbc chatter nyse maker giant new yeni ve ile bir bu su o da de
    ki mi mu icin gibi kadar sonra sonrasi ardindan nedeniyle yuzunden sebebiyle gerekcesiyle dolayi
    iliskin hakkinda olarak olan oldu olacak etti edildi edecek ediyor yapti verdi verildi geldi
    aldi son dakika flas iste belli acikladi aciklandi aciklama aciklamasi duyurdu duyuruldu karari
    sirketi sirket yaklasik dev devi kritik watch video factbox dollars dolar dolara dolarlik lira
    liraya liralik tl usd percent pct yuzde"""
)
_PLACES = {
    "us": "us usa america american washington abd",
    "eu": "eu europe european brussels ab avrupa",
    "uk": "uk britain british ingiltere",
    "china": "china chinese beijing cin",
    "india": "india indian hindistan",
    "japan": "japan japanese japonya",
    "germany": "germany german almanya",
    "france": "france french fransa",
    "italy": "italy italian italya",
    "canada": "canada canadian kanada",
    "australia": "australia australian avustralya",
    "russia": "russia russian rusya",
    "ukraine": "ukraine ukrainian ukrayna",
    "iran": "iran iranian",
    "israel": "israel israeli israil",
    "turkey": "turkey turkish turkiye",
}
_PLACE_OF = {word: place for place, words in _PLACES.items() for word in words.split()}
PLACES = frozenset(_PLACES)
# Names that many unrelated stories share.
BACKDROP = PLACES | word_set(
    """sec fda ftc faa doj epa fca cma nhtsa cpsc cfpb finra occ fed federal justice department
    commission wall street ai turk istanbul spk bddk epdk btk kvkk kap rekabet kurulu kurumu
    komisyonu bakanligi bakan borsa bist trump middle east hormuz gaza brexit dow nasdaq"""
)
# What a market report starts with, where other headlines start with a company.
MARKETS = word_set("gold oil market price bank airlin global econom altin petrol piyasa kurese")
CALENDAR = {
    word: (unit, number)
    for unit, names in {
        "weekday": """monday/pazartesi tuesday/sali wednesday/carsamba thursday/persembe friday/cuma
            saturday/cumartesi sunday""",
        "month": """january/jan/ocak february/feb/subat march/mart april/nisan mayis june/haziran
            july/temmuz august/aug/agustos september/sept/eylul october/oct/ekim november/nov/kasim
            december/dec/aralik""",
        "quarter": "q1 q2 q3 q4",
    }.items()
    for number, spellings in enumerate(names.split())
    for word in spellings.split("/")
}
_SENSES = {
    "up": """rise rises rising rose gain gains gained climb* jump* surge* surging soar* rally
        rallies rallied advance advances higher up rebound* increas* raise raises raised hike* lifts
        boosts grew grows skyrocket* spike* strengthens yuksel* artti artis* artiyor artirdi artacak
        artmis firladi tirman* zam zamm* guclendi buyudu""",
    "down": """fall falls falling fell drop drops dropped declin* slid* slip* slump* sink* sank
        tumbl* plung* plummet* dive dives lower lowers lowered down retreat* decreas* cut cuts
        cutting slash* trim* shrink* shrank tank tanks weakens dip dips crash crashes crashing dustu
        dusus* dusuyor dusecek dusur* geriled* gerile* azal* indirdi indirim* cakildi daral*
        zayifladi eridi""",
    "flat": "flat mixed unchanged steady yatay karisik sabit degismedi",
    "beat": "beat beats tops topped exceed* surpass*",
    "miss": "miss misses missed lags",
    "approve": "approv* clears cleared onay*",
    "reject": "reject* blocks blocked rebuff* reddet* redded* ret",
    "win": "win wins won kazandi",
    "lose": "lose loses lost kaybetti",
    "deny": "deny denies denied yalanla*",
    "not": "not never cannot degil",
    "open": "opens opened acti aciyor acacak",
    "shut": "closes closed closure* shut shuts shutting shutter* kapatiyor kapatacak kapatil*",
    "high": "high highs highest best zirve*",
    "low": "low lows lowest worst dibi dibe",
    "strong": "strong stronger robust solid bullish guclu",
    "buy": "buy buys buying bought acquir* acquisition* purchas* takeover buyout devral*",
    "sell": "sell sells selling sold divest* satti satiyor satacak",
    "profit": """profit profits earnings kar kari karini karinda karina karda karinin karlilik
        karlilig*""",
    "loss": "loss losses zarar*",
    "export": "export exports ihracat*",
    "import": "import imports ithalat*",
    "opening": "premarket acilis*",
    "midday": "midday",
    "closing": "kapatti kapandi kapanis*",
    "resume": "resum* restart* reopen* restored",
    "hire": "hire hires hiring appoint* atandi atadi atama*",
    "outlook": "outlook* forecast* guidance beklenti* tahmin* ongoru*",
    "deal": "deal deals agreement* pact contract contracts anlasma* anlasti sozlesme*",
    "talks": "talks negotiat* gorusme*",
    "weigh": "weighs mulls considers considering explores eyes",
    "launch": "launch* unveil* introduc* debut* tanitti",
    "cancel": "cancel* scrap* abandon* ditch* axes iptal*",
    "shares": "shares stock hisse*",
    "staff": "jobs staff workers employees workforce roles positions calisan* isci* personel*",
    "vehicle": "car cars vehicle vehicles autos arac araci aracini araclar* otomobil* tasit*",
    "truck": "truck trucks pickup pickups",
    "defect": """defect* fault faults faulty flaw* problem problems issue failure failures glitch*
        hazard* risk risks danger* concerns fears ariza* kusur* hata hatasi* hatali sorun* riski""",
    "regulator": "regulator* watchdog* authorities authority",
    "weak": "weak weaker weakness weakening soft softer sluggish slowing slowdown bearish zayif",
    "annual": "annual yearly yillik yilsonu",
    "recap": "highlights summary snapshot transcript",
    "dividend": "dividend* payout* temettu*",
    "store": "store stores shop shops outlets locations branches magaza* sube*",
    "factory": "factory factories plant plants facility fabrika* tesis tesisi*",
    "drug": "drug drugs pill treatment therapy medicine ilac*",
    "antitrust": "antitrust monopol* anticompetitive cartel",
    "revenue": "revenue* sales ciro* satislar*",
    "ceo": "ceo boss",
    "cfo": "cfo",
    "delay": "delay* postpon* defers ertele* gecik*",
    "euro": "euro euros avro",
    "recall": "recall* toplatil* toplatiyor toplatma",
    "fine": """fine fines fined fining penalty penalties penali* ceza cezasi* cezaya cezayi
        cezaland*""",
    "probe": "probe probes probed probing investigat* inquiry sorusturma* inceleme*",
    "lawsuit": "sue sues sued suing suit lawsuit* dava davasi* davalik",
    "settlement": "settle settles settled settlement uzlas*",
    "downgrade": "downgrad*",
    "upgrade": "upgrad*",
    "warning": "",
    "layoffs": "layoff* redundanc*",
    "bankruptcy": "bankrupt* insolven* iflas* konkordato*",
    "default": "default defaults defaulted temerrut*",
    "exit": "resign* quits quit fires fired ousted ousts departs departure istifa*",
    "breach": "breach breached hack hacks hacked hacker* cyber* ransomware siber* sizinti* sizdi*",
    "outage": "outage* disruption* offline downtime kesinti*",
    "blaze": "blaze fire explosion blast yangin* patlama*",
    "walkout": "walkout* grev*",
    "arrest": "arrest* detain* indict* gozalti* tutukla*",
    "halt": "halt halts halted suspend* suspension pause pauses paused durdur* durdu",
}
SENSES = frozenset(_SENSES)
_WORDS = {word: sense for sense, words in _SENSES.items() for word in words.split()}
_OPENINGS = {word[:3] for word in _WORDS if word.endswith("*")}

# Bad news of which a company has at most one in a few hours, and that of which it may have several.
GRAVE_EVENTS = word_set("warning layoffs bankruptcy default")
RARE_EVENTS = GRAVE_EVENTS | word_set("breach outage walkout fine blaze")
EVENTS = RARE_EVENTS | word_set("recall probe lawsuit settlement downgrade exit halt arrest")
# Too common in one company's news to tie two reports of it together.
VAGUE = word_set("shares up down not vehicle truck staff store defect regulator weak annual")
OPPOSITES = [
    word_set(senses)
    for senses in (
        *("up down flat", "beat miss", "approve reject", "win lose", "buy sell", "profit loss"),
        *("export import", "opening midday closing", "halt resume", "upgrade downgrade"),
        *("hire exit", "hire layoffs", "ceo cfo", "warning optimism"),
        *("open shut", "high low", "strong weak"),
    )
]

_GAP = r"(?: \S+){0,4}? "
_GUIDANCE = r"(?:outlook|forecasts?|guidance|(?:profit|earnings|sales|revenue) (?:targets?|view))\b"
_TR_GUIDANCE = r"(?:beklenti|tahmin|ongoru|hedef(?! fiyat))\w*"
_PHRASES = {
    "warning": rf"(?:profit|earnings|sales|revenue) (?:warning|alert)"
    rf"|warn\w*{_GAP}(?:profits?|earnings|results|sales|revenue|outlook)\b"
    rf"|(?:cut|slash|lower|trim|reduc|scrap|withdr|pull|downgrad)\w*{_GAP}{_GUIDANCE}"
    rf"|(?:sees|expects|forecasts) (?:lower|weaker){_GAP}(?:profits?|earnings|sales|revenue)\b"
    rf"|(?:outlook|forecast|guidance) (?:cut|slashed|lowered|downgrade)"
    rf"|(?:profits?|earnings) (?:will|to)(?: \w+)? (?:miss|fall short|below|lower)"
    rf"|(?:kar|zarar) uyari|{_TR_GUIDANCE}{_GAP}(?:dusur|dustu|indir|asagi|azalt)"
    rf"|kar\w*{_GAP}(?:uyardi|uyarisi|altinda kalaca)",
    "optimism": rf"(?:rais|lift|boost|hik)\w*{_GAP}{_GUIDANCE}"
    rf"|{_TR_GUIDANCE}{_GAP}(?:yukselt|yukari|artir)",
    "layoffs": rf"(?:lay|lays|laying|laid) off|(?:job|staff|workforce) (?:cuts?|losses)"
    rf"|(?:cut|slash|ax|shed|eliminat|trim|reduc)\w*{_GAP}"
    r"(?:jobs|staff|workforce|workers|employees|roles|positions|headcount)\b"
    r"|isten cikar|isine son|yollarini ayir",
    "recall": rf"(?:geri|servise) cagi?r|(?:call|calls|calling|called) back"
    rf"|pull\w*{_GAP}(?:shelves|market|sale)\b|(?:piyasadan|raflardan) (?:cek|topla|kaldir)",
    "fine": rf"(?:order\w*|told){_GAP}to pay",
    "bankruptcy": r"chapter 11|(?:into|enters) administration|creditor protection|goes bust",
    "exit": r"(?:step|steps|stepping|stepped|stands?) down|gorev\w* (?:birak|ayril|alin)",
    "breach": r"data (?:leak|theft|stolen)|veri\w* (?:ihlal|calin)",
    "walkout": r"(?:workers|staff|pilots|union|crew|on) strike|strike (?:at|hits|halts|shuts)"
    r"|walk(?:s|ed)? (?:out|off)|is birak",
    "downgrade": rf"(?:cut|lower)\w*{_GAP}(?:rating|junk)\b|rating (?:cut|lowered)"
    rf"|not(?:u|unu){_GAP}(?:dusur|indir)|not indirim",
    "halt": r"ara ver|askiya al",
    "arrest": r"charged with",
    "reject": rf"turn(?:s|ed)? down|fail\w* to{_GAP}approval",
    "delay": r"push(?:es|ed)? back(?! on| against)",
    "outage": r"(?:it|system|systems|computer|network|technical) (?:failure|glitch|meltdown)",
    "ceo": r"chief executive|genel mudur",
    "cfo": r"finance chief|chief financial",
    "shut": r"(?:to|will) close(?! at| higher| lower)",
    "buy": r"satin al",
    "opening": rf"pre bell|(?:gune|haftaya){_GAP}basla",
    "midday": r"gunun ilk yari",
    "closing": r"late afternoon|after hours|gunu(?: \S+){1,3} tamamla",
    "q1": r"(?:first quarter|(?:ilk|birinci) ceyre)",
    "q2": r"(?:second quarter|ikinci ceyre)",
    "q3": r"(?:third quarter|ucuncu ceyre)",
    "q4": r"(?:fourth quarter|(?:son|dorduncu) ceyre)",
    "annual": r"full year|yil sonu",
}
PHRASE = re.compile(
    r"\b(?=\w)(?:" + "|".join(f"(?P<{sense}>{words})" for sense, words in _PHRASES.items()) + ")"
)
# A title that comes round again every day.
ROUTINE = word_set("opening midday closing today bugun guncel gunun morning afternoon")


def backdrop_of(word: str) -> str | None:
    return _PLACE_OF.get(word) or (word if word in BACKDROP else None)


def sense_of(word: str) -> str | None:
    if word in _WORDS:
        return _WORDS[word]
    if word[:3] not in _OPENINGS:
        return None
    starts = (_WORDS.get(word[:cut] + "*") for cut in range(len(word), 2, -1))
    return next(filter(None, starts), None)
