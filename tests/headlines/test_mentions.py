import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.config import Holding
from pipeline.headlines.mentions import Watchlist
from pipeline.records import Mention, Role

WATCHLIST = Watchlist(
    [
        Holding(symbol=symbol, names=names.split("; ") if names else ())
        for symbol, names in {
            "NET": "Cloudflare",
            "F": "Ford",
            "FROTO": "Ford Otosan",
            "T": "AT&T",
            "GM": "General Motors",
            "PM": "Philip Morris",
            "JNJ": "Johnson & Johnson",
            "MCD": "McDonald's",
            "XOM": "Exxon Mobil",
            "INTC": "Intel",
            "AAPL": "Apple",
            "TSLA": "Tesla",
            "EBAY": "eBay",
            "TGT": "Target",
            "V": "Visa",
            "GAP": "Gap",
            "XYZ": "Block",
            "SHEL": "Shell",
            "BBY": "Best Buy",
            "UPS": "UPS",
            "JPM": "JPMorgan",
            "GS": "Goldman Sachs; Goldman",
            "MCO": "Moody's",
            "THYAO": "Türk Hava Yolları; THY",
            "ISCTR": "İş Bankası",
            "AKBNK": "Akbank",
            "GARAN": "Garanti",
            "ARCLK": "Arçelik",
            "SOKM": "Şok",
            "ASELS.IS": "",
            "BRK.B": "",
            "COST": "",
        }.items()
    ]
)


def roles(title, watchlist=WATCHLIST):
    return {mention.symbol: mention.role for mention in watchlist.find(title)}


def cases(table):
    return [line.strip().split(" ", 1) for line in table.strip().splitlines()]


NAMES = """
    NET Cloudflare's outlook dims
    F Ford recalls trucks
    F FORD RECALLS TRUCKS
    F ford recalls trucks
    F Ford-backed venture folds
    T AT&T cuts jobs
    T AT & T cuts jobs
    JNJ Johnson and Johnson loses appeal
    MCD McDonalds sales slip
    MCD McDonald’s sales slip
    XOM ExxonMobil shuts a refinery
    JPM J.P. Morgan loses a client
    JPM JP Morgan loses a client
    EBAY Sellers desert eBay
    UPS U.P.S. drivers walk out
"""
TICKERS = """
    NET $NET jumps
    NET Why $net is down
    NET A cloud firm (NYSE:NET) slips
    NET A cloud firm (NYSE: NET) slips
    NET Is NET stock a buy?
    F A carmaker (F) slips
    F Two carmakers (GM, F) slip
    F Why F stock fell
    T Carrier <T.N> slips
    GM GM idles a plant
    TGT TGT slides after hours
    BRK.B An insurer (BRK-B) slips
    COST A retailer (COST) slips
    THYAO THYAO.IS geriledi
    THYAO Günün en çok düşeni THYAO oldu
    THYAO THYAO'DA SERT SATIŞ
    ASELS.IS ASELS'te yabancı satışı
    ASELS.IS #ASELS yükseldi
    ASELS.IS Savunma devi (BIST:ASELS) yükseldi
"""
TURKISH = """
    THYAO THY'nin kârı
    THYAO THYnin kârı düştü
    THYAO Thy'den yeni sipariş
    THYAO TÜRK HAVA YOLLARI’NDAN
    THYAO Turk Hava Yollari
    THYAO Türk Hava Yollarında grev kararı
    ISCTR İŞ BANKASI'NA
    ISCTR İş Bankasının kârı
    ISCTR IS BANKASI ZARAR ETTI
    ISCTR iş bankası zarar etti
    ISCTR İşbankası'na ceza
    AKBNK Akbanktan temettü kararı
    AKBNK Akbanka ceza kesildi
    ARCLK Arçeliğin satışları düştü
"""
ORDINARY_WORDS = """
    TGT Target cuts its outlook
    TGT Target Cuts Its Outlook
    TGT TARGET RECALLS CANDLES
    TGT Target to close nine stores
    TGT Shoppers sue Target over prices
    TGT Why Target Stock Sank Today
    TGT Walmart, Target Warn On Holiday Demand
    TGT Thieves Hit Target's Warehouses
    TGT Target price target cut at Acme
    V Visa faces antitrust suit
    V Regulators Take Aim At Visa And Mastercard
    V Gangs Turn To Visa And Mastercard
    SHEL Shell-Equinor venture folds
    V Banks probe 'serious' Visa card fault
    SHEL Shell boru hattını kapattı
    GARAN BORSADA AKBANK VE GARANTİ DÜŞTÜ
    GAP Gap slashes forecast
    XYZ Block lays off 900
    SHEL Shell halts a refinery
    BBY Best Buy Warns On Tariffs
    UPS Strike looms at UPS
    GARAN Garanti'ye ceza
    GARAN GARANTİ KÂRINI ARTIRDI
    SOKM Şok 40 mağazasını kapattı
"""
NOT_MENTIONS = """
    NET Net income falls
    NET ACME NET PROFIT UP
    NET Acme NET PROFIT up again
    F Oxford study
    F F-35 order
    F Acme gets an F for effort
    F Acme sells Class F shares
    T T-Mobile gains
    T Acme Is Worth $2T
    PM PM resigns after vote
    COST ACME CUTS COST OF LOANS
    THYAO Healthy margins
    THYAO Thyssenkrupp cuts jobs
    THYAO Know Thy Customer
    ISCTR İş dünyası bankaları bekliyor
    ISCTR Zor iş, bankası batan ne yapsın
    INTC Acme Opens In Tel Aviv
    INTC Acme shares intel with police
    AAPL Frost ruins apple crop
    AAPL Rents Soar In The Big Apple
    TGT Acme price target raised
    TGT Analyst Lifts Acme Target To $90
    TGT Analyst Lifts Acme (ACM) Target, Keeps Buy
    TGT Target price for Acme raised
    TGT Hackers Target Small Banks
    TGT Inflation Stays Above Target
    TGT ACME MISSES SALES TARGET
    TGT Acme On Target For Record Year
    V Visa rules tighten for students
    V Visa-free travel ends
    V Acme Hit By New Visa Fees
    GAP Gap between rich and poor widens
    GAP Trade Gap Widens In May
    XYZ Judges Block Acme Merger
    SHEL Shell companies hid the money
    BBY Is Acme The Best Buy Now?
    UPS Acme Ups Its Offer
    UPS Start-ups run short of cash
    GARAN Mevduat garantisi artıyor
    GARAN Garanti süresi uzatıldı
    SOKM Şok karar: seferler durdu
    SOKM PİYASALARDA ŞOK DÜŞÜŞ
"""
SOURCES = """
    JPM JPMorgan downgrades Tesla
    JPM JPMorgan Downgrades Target
    JPM JPMorgan upgrades Acme to overweight
    JPM Tesla will slide, JPMorgan says
    JPM Tesla will slide, says JPMorgan
    JPM Tesla's profit will halve, JPMorgan warns
    JPM Oil to reach $100: JPMorgan
    JPM JPMorgan warns on Tesla
    JPM JPMorgan says Tesla will miss its delivery goal
    JPM JPMorgan sees recession next year
    JPM JPMorgan cuts Tesla price target
    JPM JPMorgan cuts its price target on Tesla
    JPM JPMorgan cuts Tesla to sell
    JPM JPMorgan lowers China growth forecast
    JPM JPMorgan analysts doubt the rally
    JPM JPMorgan (JPM) turns bearish on copper
    JPM Tesla downgraded by JPMorgan
    JPM Tesla cut to neutral at JPMorgan
    JPM Tesla falls after JPMorgan downgrade
    JPM Tesla is overvalued, according to JPMorgan
    GS Goldman's Okafor says the dollar has peaked
    GS Goldman Sachs: copper is too cheap
    MCO Moody's cuts Ford to junk
    MCO Moody's, Akbank'ın notunu düşürdü
    JPM JPMorgan, THY'nin hedef fiyatını düşürdü
    JPM JPMorgan'dan Akbank için sat tavsiyesi
    JPM JPMorgan'a göre lira zayıflayacak
    GS Goldman Sachs: Türk bankaları ucuz
    AKBNK Akbank'tan enflasyon tahmini
"""
SUBJECTS = """
    JPM JPMorgan profit falls
    JPM JPMorgan says it will cut 500 jobs
    JPM JPMorgan says will close 90 offices
    JPM JPMorgan says hackers stole customer data
    JPM JPMorgan warns of lower trading revenue
    JPM JPMorgan warns on outlook
    JPM JPMorgan says market turmoil will hit profit
    JPM JPMorgan says China slowdown will hit its profit
    JPM JPMorgan says Acme collapse cost it $900 million
    JPM JPMorgan cuts its outlook as the economy slows
    JPM JPMorgan cuts profit target
    JPM JPMorgan cuts dividend
    JPM JPMorgan (JPM): One Of Acme's Favourite Stocks
    AKBNK Akbank: Henüz karar yok
    JPM JPMorgan (JPM) Sees Steeper Fall Than The Market
    JPM JPMorgan: Too Dear After A Long Run
    JPM JPMorgan upgrades its mobile app
    JPM Profit will fall this year, JPMorgan says
    JPM Judge says JPMorgan must face suit
    JPM JPMorgan downgraded by Goldman
    JPM JPMorgan cut to sell at Goldman
    JPM Goldman downgrades JPMorgan
    JPM JPMorgan price target cut at Goldman
    JPM JPMorgan sued over S&P 500 options
    JPM JPMorgan leads S&P 500 lower
    JPM JPMorgan analyst charged with insider trading
    JPM JPMorgan downgrades Tesla as JPMorgan shares slide
    TSLA JPMorgan downgrades Tesla
    TSLA Deliveries will fall, Tesla says
    TSLA Tesla warns of weak China demand
    AAPL Apple upgrades Siri
    AKBNK Moody's, Akbank'ın notunu düşürdü
    AKBNK JPMorgan'dan Akbank için sat tavsiyesi
    AKBNK Akbank'ın hedef fiyatı düşürüldü
    AKBNK Akbank için hedef fiyat düştü
    AKBNK Akbank kâr beklentisini düşürdü
    AKBNK Akbank beklentileri karşılayamadı
    AKBNK Akbank: Sistemlerimizde kesinti yaşandı
    AKBNK Akbank'tan zarar uyarısı
    THYAO THY: Seferler iptal edildi
    THYAO THY yolcu tahminini düşürdü
"""


@pytest.mark.parametrize(
    ("symbol", "title"),
    [
        case
        for table in (NAMES, TICKERS, TURKISH, ORDINARY_WORDS, SUBJECTS)
        for case in cases(table)
    ],
)
def test_a_holding_is_the_subject(symbol, title):
    assert roles(title).get(symbol) is Role.SUBJECT


@pytest.mark.parametrize(("symbol", "title"), cases(NOT_MENTIONS))
def test_the_same_letters_in_another_sense_are_no_mention(symbol, title):
    assert symbol not in roles(title)


@pytest.mark.parametrize(("symbol", "title"), cases(SOURCES))
def test_a_firm_that_only_comments_is_the_source(symbol, title):
    assert roles(title).get(symbol) is Role.SOURCE


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("Apple Inc.", "Apple delays a phone"),
        ("APPLE INC", "Apple delays a phone"),
        ("Amazon.com, Inc.", "Amazon closes a depot"),
        ("Alphabet Inc. Class A", "Alphabet is fined"),
        ("The Boeing Company", "Boeing halts deliveries"),
        ("FORD MOTOR CO DEL", "Ford recalls trucks"),
        ("JPMorgan Chase & Co.", "JPMorgan profit falls"),
        ("Meta Platforms, Inc.", "Meta is fined"),
        ("Target Corporation", "Target cuts its outlook"),
        ("Shell plc ADR", "Shell halts a refinery"),
        ("TÜRK HAVA YOLLARI A.O.", "Türk Hava Yolları'nda grev"),
        ("Türkiye İş Bankası A.Ş.", "İş Bankası'na ceza"),
        ("AKBANK T.A.S.", "Akbank'a ceza"),
        ("Aselsan Elektronik Sanayi ve Ticaret A.Ş.", "Aselsan'ın kârı düştü"),
        ("Tüpraş-Türkiye Petrol Rafinerileri A.Ş.", "Tüpraş'ta yangın"),
        ("Koç Holding Anonim Şirketi", "Koç Holding'in kârı düştü"),
    ],
)
def test_a_registered_name_matches_as_headlines_shorten_it(name, title):
    assert roles(title, Watchlist([Holding(symbol="X1", names=[name])])) == {"X1": Role.SUBJECT}


@pytest.mark.parametrize(
    ("name", "title"),
    [
        ("General Motors Company", "General strike hits ports"),
        ("Texas Instruments Inc.", "Texas freezes"),
        ("Target Corporation", "Analyst Lifts Acme Target To $90"),
        ("Koç Holding A.Ş.", "Ali Koç yeniden aday"),
        ("Türkiye Sigorta A.Ş.", "Sigorta primleri arttı"),
        ("Ford Otomotiv Sanayi A.Ş.", "Ford recalls trucks"),
    ],
)
def test_a_registered_name_is_not_shortened_to_something_else(name, title):
    assert roles(title, Watchlist([Holding(symbol="X1", names=[name])])) == {}


def test_the_longest_name_wins():
    assert set(roles("Ford Otosan'da üretim durdu")) == {"FROTO"}
    assert set(roles("Ford, Ford Otosan'daki payını satıyor")) == {"F", "FROTO"}


def test_share_classes_share_a_name():
    classes = [Holding(symbol=symbol, names=["Alphabet Inc."]) for symbol in ("GOOG", "GOOGL")]
    assert set(roles("Alphabet is fined", Watchlist(classes))) == {"GOOG", "GOOGL"}


def test_an_excluded_phrase_hides_only_the_name_inside_it():
    watchlist = Watchlist([Holding(symbol="THYAO", names=["THY"], exclude=["THY Spor Kulübü"])])
    assert not watchlist.find("THY SPOR KULÜBÜ'NE yeni antrenör")
    assert not watchlist.find("THY Spor Kulübünden transfer")
    assert watchlist.find("THY Spor Kulübü'ne desteğini kesen THY zararda")


def test_a_symbol_is_mentioned_once_in_the_words_of_the_title():
    assert WATCHLIST.find("TÜRK HAVA YOLLARI’NDAN (THYAO) yeni hat") == [
        Mention("THYAO", "TÜRK HAVA YOLLARI", Role.SUBJECT)
    ]


def test_decomposed_letters_match():
    assert "ISCTR" in roles(unicodedata.normalize("NFD", "İş Bankası'na ceza"))


PIECES = "JPMorgan Target Garanti Şok F NET THY says cuts its downgrades için 's ' ( ) : , $ - İ 5"


@given(st.lists(st.sampled_from([*PIECES.split(), " ", " ", " "]) | st.text(max_size=3)))
def test_any_title_gives_mentions_that_it_holds(pieces):
    for title in ("".join(pieces), " ".join(pieces)):
        found = WATCHLIST.find(title)
        assert all(mention.matched and mention.matched in title for mention in found)
        assert len({mention.symbol for mention in found}) == len(found)


@given(st.text(alphabet="Aa &.,-()İı/ inccoAŞ", min_size=1).filter(str.strip))
def test_any_name_can_be_watched(name):
    assert Watchlist([Holding(symbol=name, names=[name], exclude=[name])]).find("") == []
