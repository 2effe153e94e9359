"""The HTML report, in headless Chromium."""

import shutil
from pathlib import Path

import pytest
from pictures import BLUE, RED, flag
from playwright.sync_api import expect, sync_playwright

MARKUP_NAME = '<img src=x onerror=alert(1)> & "map\'s" é.png'


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    if chromium is None:
        pytest.skip("needs the program chromium")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium)


@pytest.fixture
def page(run, browser):
    flag().save(MARKUP_NAME)
    flag(RED, BLUE).save("good.png")
    run("vision", MARKUP_NAME, "good.png", "<b>gone.png", "--report", "report.html", code=2)
    address = Path("report.html").resolve().as_uri()
    page = browser.new_page(viewport={"width": 1200, "height": 900})
    troubles = []
    for event in ("dialog", "pageerror", "console"):
        page.on(event, lambda trouble: troubles.append(trouble))
    page.on("request", lambda r: r.url.startswith(("data:", address)) or troubles.append(r))
    page.goto(address)
    yield page
    page.close()
    assert not troubles


def test_it_lists_every_input_with_names_as_text(page):
    cells = page.locator("td").all_inner_texts()
    assert cells[::2] == [MARKUP_NAME, "good.png", "<b>gone.png"]
    assert [cell.split(":")[0] for cell in cells[1::2]] == ["merge", "pass", "error"]
    expect(page.locator("h2").first).to_have_text(MARKUP_NAME)
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")


def test_the_keyboard_switches_viewers_and_picks_a_place(page):
    shown = page.locator("#picture1 .view:visible")
    for key in ("Tab", "Enter", "Tab"):
        page.keyboard.press(key)
    expect(shown).to_have_attribute("data-viewer", "deutan")
    page.keyboard.press("ArrowLeft")
    expect(shown).to_contain_text("No confusable pair")
    for key in ("ArrowRight", "Tab", "Space"):
        page.keyboard.press(key)
    expect(shown.locator(".badge")).to_be_hidden()
    for key in ("Space", "Tab", "Enter"):
        page.keyboard.press(key)
    expect(shown.get_by_role("button", pressed=True)).to_have_text("Place 1")
    expect(shown.get_by_role("status")).to_contain_text("x 95, y 64")

    picture, frame = (shown.locator(part).bounding_box() for part in (".stage > img", ".focus"))
    middle = (frame["x"] + frame["width"] / 2 - picture["x"]) / picture["width"]
    assert middle == pytest.approx(0.5, abs=0.01)
    assert frame["height"] == pytest.approx(0.75 * picture["height"] + 18, abs=2)


def test_the_repair_is_shown_and_simulated(page):
    visible = page.locator("#picture1 .view:visible")
    sources = set()
    for key in ("normal", "deutan", "repaired", "repaired-simulated"):
        page.locator(f"#picture1 [value={key}]").check()
        expect(visible).to_contain_text("Replace")
        sources.add(visible.locator(".stage > img").get_attribute("src"))
    assert len(sources) == 4
    expect(page.locator("#picture2 [value=repaired]")).to_have_count(0)
