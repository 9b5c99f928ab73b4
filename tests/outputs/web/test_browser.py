import shutil

import pytest

from pipeline.config import Web
from pipeline.store import reviews

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect

PATIENCE_MS = 45_000
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@pytest.fixture
def database(sqlite_file):
    return sqlite_file


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("there is no chromium on PATH")
    expect.set_options(timeout=PATIENCE_MS)
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture
def page(browser, web):
    """Fails the test on a script error, a breach of the policy, or a request to another host."""
    faults = []
    with browser.new_context(base_url=web.url, timezone_id="Europe/Istanbul") as context:
        page = context.new_page()
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda m: "Content Security" in m.text and faults.append(m.text))
        page.on("request", lambda r: r.url.startswith(web.url) or faults.append(r.url))
        yield page
    assert not faults


def test_the_stream_updates_without_losing_the_readers_place(web, page):
    web.fill(40)
    page.goto("/")
    first = page.locator(".headlines .title").first
    page.get_by_label("Search").fill("half typed")
    web.add(markup := "<img src=x onerror=alert(1)> <script>alert(2)</script>")
    expect(first).to_have_text(markup)
    expect(page.get_by_label("Search")).to_have_value("half typed")
    expect(page.locator("footer")).to_contain_text("Europe/Istanbul")

    reading = page.locator("#h15")
    reading.focus()
    place = reading.bounding_box()
    web.add("Norvik recalls vans")
    expect(page.locator("#held")).to_have_text("Show 1 new story")
    assert reading.bounding_box() == place

    for key in "j3c1":
        page.keyboard.press(key)
    expect(page.locator("#h14 .verdict .label")).to_have_text("Negative")
    expect(page.locator("#h14")).to_be_focused()
    assert [(r.headline_id, r.label) for r in reviews.reviews(web.store)] == [(14, "negative")]
    assert web.http.get("/latest").json() == 43

    page.locator("#held").click()
    expect(first).to_have_text("Norvik recalls vans")


def test_the_page_says_when_it_is_out_of_date(web, page):
    web.fill(1)
    page.goto("/")
    page.context.set_offline(True)
    expect(page.locator("#offline")).to_contain_text("cannot be reached")
    page.get_by_text("Change").click()
    page.get_by_role("button", name="Negative").click()
    expect(page.locator("#refused")).to_contain_text("not saved")
    page.context.set_offline(False)
    expect(page.locator("#offline")).to_be_hidden()


def test_review_works_by_keyboard_behind_a_password(web, page):
    web.fill(3, label="negative")
    web.reconfigure(web=Web(password="open"))
    page.context.set_extra_http_headers({"Authorization": "Basic Om9wZW4="})
    page.goto("/review")
    for key in "s3u11":
        with page.expect_navigation():
            page.keyboard.press(key)
    expect(page.locator(".agreed")).to_contain_text("100% 2 of 2")


def test_no_page_is_wider_than_a_phone(web, page):
    web.subscribe(long := "long" * 30)
    web.add(long * 2, feed=long, about="NRVK", label="negative", publisher=long)
    page.set_viewport_size({"width": 360, "height": 700})
    for path in ("/", "/story?id=1", "/holdings", "/holding?symbol=NRVK", "/feeds", "/review"):
        page.goto(path)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
