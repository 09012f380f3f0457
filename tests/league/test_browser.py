"""From upload to rating to replay, in Chromium, on a phone's screen."""

import re

import pytest

from tests.browser import page  # noqa: F401
from tests.league.helpers import new_league, served

pytestmark = pytest.mark.usefixtures("can_isolate")
MARKUP = "<img src=x onerror=alert(1)></script>"
BROKEN = f"def choose(view, actions):\n    raise ValueError({MARKUP!r} + ' private')\n"


def upload(page, source):  # noqa: F811
    page.get_by_role("link", name="Submit", exact=True).click()
    file = {"name": "my_bot.py", "mimeType": "text/x-python", "buffer": source.encode()}
    page.get_by_label("File").set_input_files(file)
    page.get_by_label("Bot name").fill(MARKUP)
    page.get_by_role("button", name="Upload").click()


def test_upload_rating_and_replay(page, tmp_path):  # noqa: F811
    [invited] = new_league(tmp_path, lineup_games=200).invite("<b>Anne</b>").records()
    page.set_viewport_size({"width": 360, "height": 740})
    page.set_default_timeout(90_000)
    requested, complaints = [], []
    page.on("request", lambda request: requested.append(request.url))
    page.on("console", lambda message: complaints.append(message.text))

    def shows(words):
        page.get_by_text(words).first.wait_for()
        assert page.evaluate("document.documentElement.scrollWidth") <= 360
        assert page.locator("main img, main b").count() == 0

    with served(tmp_path) as (url, _):
        page.goto(f"{url}/rules")
        shows("Rules, in order")
        with page.expect_download() as download:
            page.get_by_role("link", name="Download my_bot.py").click()
        starter = download.value.path().read_text()
        page.get_by_role("link", name="Submit", exact=True).click()
        page.get_by_label("Token").fill(invited["token"])
        page.get_by_role("button", name="Sign in").click()

        upload(page, starter)
        shows("has played all its games")
        shows(re.compile(r"95%: \d+.* from 400 games"))
        upload(page, BROKEN)
        shows(f"ValueError: {MARKUP} private")
        page.get_by_role("link", name="Replay the faulted game").click()
        shows("Your bot's fault")
        faulted = page.url

        page.get_by_role("link", name="Head to head").click()
        shows("finished ahead")
        assert page.locator(".matrix td.number").count() == 6
        page.get_by_role("link", name="Standings").click()
        shows("<b>Anne</b>")
        assert page.locator(".standings .interval").count() == 3
        page.get_by_role("link", name=MARKUP).click()
        shows("Rating history")
        assert page.locator("table .tag").all_inner_texts() == ["rejected", "active"]

        page.locator(".games a").last.click()
        while not page.locator("#rolled .die").count():
            page.get_by_role("button", name="Next").click()
        said = re.search(r"rolls \[([\d ]+)\]", page.locator("#said").inner_text())[1]
        pips = [die.locator(".pip").count() for die in page.locator("#rolled .die").all()]
        assert pips == [int(face) for face in said.split()]
        page.get_by_label("Step").press("End")
        assert re.search("wins|share the win", page.locator("#said").inner_text())
        shows("Download the record")

        page.context.clear_cookies()
        page.goto(faulted)
        shows("faults and loses")
        assert "private" not in page.content()
        assert "private" not in page.request.get(f"{faulted}.yaml").text()
    assert all(address.startswith(url) for address in requested)
    assert not complaints
