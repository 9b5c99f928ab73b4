from collections import defaultdict
from datetime import UTC, datetime, timedelta
from itertools import permutations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from pipeline.headlines.stories import POSTINGS, WINDOW, find_story, index_terms, shortlist
from pipeline.records import Label, Report, Verdict

START = datetime(2026, 1, 5, 7, tzinfo=UTC)
UNREAD = Verdict(Label.UNREADABLE)
BAD = Verdict(Label.NEGATIVE, p_negative=0.9)


def stories(titles, apart=timedelta(minutes=2), publisher="outlet {}", verdict=UNREAD):
    """Each title's story, found through the index as the store does it."""
    postings, founders, found = defaultdict(list), {}, []
    for id, title in enumerate(titles, 1):
        outlet = publisher and publisher.format(id)
        report = Report(id, title, START + apart * id, outlet, verdict)
        terms = index_terms(title)
        ids = shortlist(postings[term][-POSTINGS:] for term in terms)
        story = find_story(report, [founders[each] for each in ids])
        if story is None:
            founders[id] = report
            for term in terms:
                postings[term].append(id)
        found.append(story or id)
    return found


def groups(table):
    return [[line.strip() for line in group.strip().splitlines()] for group in table.split("\n\n")]


ONE_STORY = groups("""
    Acme recalls 40,000 cars over faulty brakes
    Brake defect forces Acme to recall 40,000 vehicles
    Acme issues recall for thousands of cars with brake problem

    Ford recalls 120,000 trucks over fire risk
    Fire hazard prompts Ford pickup recall
    Ford To Recall Nearly 118,500 F-150s That Could Catch Fire

    Target recalls candles after burn injuries
    Candles recalled by Target over burn hazard
    Target pulls candles from shelves as shoppers report burns

    Zenith fined $50 million for misleading investors
    SEC hits Zenith with $50m penalty
    Regulator orders Zenith to pay $50 million over false statements

    EU fines Globex €1.2 billion over data transfers
    Globex hit with record $1.3 billion privacy fine
    Brussels slaps record penalty on Globex

    Initech issues profit warning as demand slumps
    Initech cuts full-year forecast on weak orders
    Shares in Initech plunge after it warns on earnings

    General Motors recalls 450,000 pickups over brake fluid leak
    GM to recall about 450,000 trucks for brake problem
    General Motors issues recall covering 450,000 pickup trucks

    Acme to cut 5,000 jobs
    Acme lays off 5,000 workers in overhaul
    Thousands of layoffs coming at Acme

    Northwind Traders files for bankruptcy
    Northwind Traders seeks Chapter 11 protection
    Debt-laden Northwind goes bankrupt

    Acme chief executive resigns amid accounting scandal
    Acme CEO steps down after accounting irregularities
    Accounting scandal claims Acme boss, who quits

    Hackers steal data of 2 million Globex customers
    Globex discloses data breach
    Cyberattack at Globex exposes customer records

    Boeing halts 787 deliveries after new defect found
    Boeing suspends deliveries of 787 jets over flaw
    New flaw forces Boeing to pause 787 deliveries

    Acme shares plunge after earnings miss
    Acme stock tumbles as quarterly profit misses estimates
    Acme misses profit estimates, shares sink

    Rekabet Kurulu'ndan Akbank'a 500 milyon TL ceza
    Akbank'a 500 milyon liralık rekabet cezası kesildi
    Akbank rekabet ihlali nedeniyle para cezasına çarptırıldı

    Arçelik 20 bin çamaşır makinesini geri çağırıyor
    Arçelik'ten çamaşır makineleri için geri çağırma kararı
    Yangın riski: 20 bin Arçelik makinesi geri çağrıldı

    THY'den kâr uyarısı
    THY yıl sonu kâr beklentisini düşürdü
    Yakıt maliyeti artan THY 2026 hedeflerini aşağı çekti

    Vestel 2 bin kişiyi işten çıkaracak
    Vestel'de toplu işten çıkarma
    VESTEL 2.000 ÇALIŞANINI İŞTEN ÇIKARIYOR

    Tüpraş'ın İzmit rafinerisinde yangın çıktı
    İzmit'teki Tüpraş rafinerisinde patlama ve yangın
    Tüpraş rafinerisinde korkutan yangın
""")
TWO_STORIES = groups("""
    Acme declares $0.25 dividend
    Zenith declares $0.25 dividend

    Target declares $0.25 quarterly dividend
    Gap declares $0.25 quarterly dividend

    First Summit Bank declares $0.25 dividend
    First Harbor Bank declares $0.25 dividend

    Board of Acme declares $0.25 dividend payable in March
    Board of Zenith declares $0.25 dividend payable in March

    SEC fines Target $5 million over late filings
    SEC fines Gap $5 million over late filings

    SEC fines Acme $5 million over late filings
    Zenith fined $5 million by SEC over late filings

    JPMorgan downgrades Tesla to sell on weak demand
    JPMorgan downgrades Ford to sell on weak demand

    Acme Motors recalls 40,000 cars over faulty brakes
    Brake defect forces Zenith Motors to recall 40,000 cars

    Acme (ACM) declares $0.25 dividend
    Acme (ACM) declares $0.26 dividend

    Acme shares rise 3%
    Acme shares fall 3%

    Acme shares jump after results as sales rise
    Acme shares sink after results as sales rise

    Acme beats third-quarter profit estimates
    Acme misses third-quarter profit estimates

    Acme raises full-year forecast
    Acme cuts full-year forecast

    Acme wins patent appeal against Zenith
    Acme loses patent appeal against Zenith

    Acme plans to cut 5,000 jobs
    Acme denies plans to cut 5,000 jobs

    Acme will pay a dividend this year
    Acme will not pay a dividend this year

    Acme recalls 40,000 cars over faulty brakes
    Acme recalls 9,000 cars over faulty airbags

    Acme recalls cars over faulty brakes
    Acme fined over late tax filings

    Acme sued by drivers over unpaid wages
    Acme sued by Texas over privacy of children

    Acme opens new factory in Ohio
    Acme closes factory in Ohio

    Acme sued over its new phone
    Acme phone sales slump

    EU fines Acme over advertising
    China fines Acme over advertising

    Acme loses army contract
    Acme profit falls on weak demand

    Vestel bu yıl temettü dağıtacak
    Vestel bu yıl temettü dağıtmayacak

    Acme names new finance chief
    Acme launches new phone

    Aselsan 50 milyon dolarlık sözleşme imzaladı
    Otokar 50 milyon dolarlık sözleşme imzaladı

    Rekabet Kurulu'ndan Akbank'a 500 milyon TL ceza
    Rekabet Kurulu'ndan Garanti'ye 500 milyon TL ceza

    Koç Holding'in kârı yüzde 20 arttı
    Koç Holding'in kârı yüzde 20 azaldı

    Borsa güne düşüşle başladı
    Borsa güne yükselişle başladı

    Borsa güne düşüşle başladı
    Borsa günü düşüşle kapattı
""")


@pytest.mark.parametrize("publisher", ["outlet {}", "one outlet", None])
@pytest.mark.parametrize("titles", ONE_STORY, ids=lambda titles: titles[0])
def test_three_wordings_of_bad_news_are_one_story_in_any_order(titles, publisher):
    for order in permutations(titles):
        assert stories(order, publisher=publisher) == [1, 1, 1], order


@pytest.mark.parametrize("case", [str, str.title, str.upper])
@pytest.mark.parametrize("titles", TWO_STORIES, ids=lambda titles: titles[1])
def test_templates_and_twins_stay_apart(titles, case):
    for order in permutations(map(case, titles)):
        assert stories(order, verdict=BAD) == [1, 2], order


def test_any_bad_news_of_one_company_and_matter_is_one_story_only_within_minutes():
    titles = [
        "FDA rejects Globex's migraine drug",
        "Globex migraine pill fails to win US approval",
        "Setback for Globex as regulator turns down migraine treatment",
    ]
    assert stories(titles, verdict=BAD) == [1, 1, 1]
    assert stories(titles[:2], timedelta(hours=20), verdict=BAD) == [1, 2]


def test_unrelated_stories_that_arrive_mixed_are_sorted_out():
    chosen = [ONE_STORY[at] for at in (0, 1, 3, 5, 7, 13, 14)]
    titles = [title for wordings in zip(*chosen, strict=True) for title in wordings]
    assert stories(titles) == list(range(1, len(chosen) + 1)) * 3


@pytest.mark.parametrize(("hours", "expected"), [(11.9, [1, 1]), (12, [1, 2]), (24, [1, 2])])
@pytest.mark.parametrize("title", ["Borsa güne düşüşle başladı", "Acme recalls cars", "???"])
def test_the_same_title_half_a_day_later_is_another_story(title, hours, expected):
    assert stories([title, title.upper()], timedelta(hours=hours)) == expected


def test_a_daily_title_in_other_words_is_another_story_the_next_day():
    titles = ["Borsa İstanbul güne düşüşle başladı", "Borsa İstanbul güne düşüş ile başladı"]
    assert stories(titles) == [1, 1]
    assert stories(titles, timedelta(days=1)) == [1, 2]


def test_a_story_takes_headlines_only_within_the_window():
    titles = ["Globex to buy Initech for $4.2 billion", "Globex acquires Initech in $4.2bn deal"]
    assert stories(titles, WINDOW) == stories(titles, -WINDOW) == [1, 1]
    assert stories(titles, WINDOW + timedelta(seconds=1)) == [1, 2]


def test_a_chain_of_near_matches_does_not_grow_into_one_story():
    words = "copper miners warn drought threatens harbour traffic while farmers demand river dams"
    words += " before winter storms flood coastal railway tunnels"
    titles = [" ".join(words.split()[at : at + 8]) for at in range(11)]
    found = stories(titles)
    assert found[1] == found[0] != found[-1]


def test_a_story_is_found_behind_a_flood_of_other_news_of_the_company():
    flood = [
        f"Acme opens shop number {number} in Ohio" for number in range(100, 100 + 3 * POSTINGS)
    ]
    found = stories(["Acme issues profit warning", *flood, "Acme slashes its outlook"], timedelta())
    assert found[-1] == 1


def test_the_shortlist_is_short_and_led_by_the_founder_with_most_terms():
    crowd = list(range(10, 10 + POSTINGS))
    ids = shortlist([[7], [3, 7], [3, 4, 5], crowd, crowd, []])
    assert ids[:2] == [7, 3]
    assert len(ids) == 6


def test_one_shared_term_earns_a_comparison_only_when_it_is_among_the_rarest():
    assert shortlist([[4, 5, 6], [1], [2, 3], []]) == [1, 3]


@given(st.lists(st.text() | st.text("0123456789.,%$ mİı'(Acme)"), min_size=2, max_size=2))
def test_any_title_has_a_few_keys_and_a_story(titles):
    terms = index_terms(titles[0])
    assert 1 <= len(terms) == len(set(terms)) <= 10
    assert all(-(2**63) <= term < 2**63 for term in terms)
    assert stories(titles) in ([1, 1], [1, 2])


def test_a_graver_setback_that_names_the_first_is_a_story_of_its_own():
    titles = ["Acme recalls 40,000 cars", "Acme cuts its profit outlook as recall costs mount"]
    assert stories(titles, verdict=BAD) == [1, 2]
