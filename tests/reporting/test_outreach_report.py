"""The outreach report and its email, in Chromium."""

import re

import pytest

from tests.support import fetch_rows, read_email, write_settings
from tests.training.test_scoring import HEADER, HIGH_INCOME_CELLS


@pytest.mark.parametrize("width", [375, 1200])
def test_page_matches_score_views(demo_workspace, open_page, width):
    [path] = (demo_workspace.path / "reports").glob("outreach-*")
    page = open_page(path.read_text(), width)
    scores = demo_workspace.sql(
        "select *, score::double as probability from scores.latest join clean.donors using (donor_id) order by rank"
    )
    recommended = scores[scores.is_recommended]
    text = page.inner_text("body")
    assert page.inner_text("h1") == f"Write to {len(recommended):,} households"
    assert f"${len(recommended) * 0.75:,.2f}" in text
    assert f"About {recommended.probability.sum():,.0f} of these letters" in text
    assert f"at random, about {len(recommended) * scores.probability.mean():,.0f} would" in text
    assert "names and addresses are made up" in text
    assert f"{demo_workspace.status()['model']['auc']:.3f}" in text
    first = page.inner_text(".donors tbody tr")
    assert recommended.full_name[0] in first
    assert demo_workspace.reasons(recommended.donor_id[0])[0].words in first.lower()

    plot, dot = (page.locator(selector).bounding_box() for selector in (".plot", ".plot .dot"))
    assert (dot["x"] + dot["width"] / 2 - plot["x"]) / plot["width"] == pytest.approx(
        len(recommended) / len(scores), abs=0.01
    )
    reached = 1 - (dot["y"] + dot["height"] / 2 - plot["y"]) / plot["height"]
    assert reached == pytest.approx(recommended.probability.sum() / scores.probability.sum(), abs=0.01)


def test_forecast_matches_census_labels(demo_workspace):
    label_join = "join clean.donors using (donor_id) join clean.held_out using (line) where is_recommended"
    [(forecast, actual)] = fetch_rows(
        demo_workspace, f"select sum(score), count_if(is_high_income) from scores.latest {label_join}"
    )
    assert forecast == pytest.approx(actual, rel=0.02)


@pytest.mark.parametrize("width", [375, 1200])
def test_email_fits_phone_and_omits_addresses_and_attributes(demo_workspace, open_page, width):
    [path] = (demo_workspace.path / "outbox").glob("*.eml")
    message = read_email(path)
    html, text = (message.get_body((kind,)).get_content() for kind in ("html", "plain"))
    assert path.stat().st_size < 50_000
    assert not re.search(r"<svg|<img|<style|data:|flex|var\(", html)
    page = open_page(html, width)
    [(letters, name)] = fetch_rows(
        demo_workspace,
        "select count(*), arg_min(full_name, rank) from scores.latest "
        "join clean.donors using (donor_id) where is_recommended",
    )
    assert message["Subject"].startswith(f"{letters:,} letters")
    assert page.get_by_text(f"${letters * 0.75:,.2f}").bounding_box()["y"] < 400
    for body in (page.inner_text("body"), text):
        assert name in body
        assert not re.search("Street|married|aged|capital", body, re.IGNORECASE)


def test_user_text_is_escaped(scored_workspace, write_file, open_page):
    name, markup = '../it\'s "odd"', "<script>document.title='ran'</script>{{7*7}}"
    write_settings(
        scored_workspace,
        '[outreach]\ncharity = "<i>Us</i>"\ncost_per_letter = 2\ncurrency = "£"\n[email]\nto = ["Zoë <z@example.org>"]',
    )
    scored_workspace.import_list(write_file(f"name,city,{HEADER}\n{markup},{'W' * 200},1,{HIGH_INCOME_CELLS}\n"), name)
    scored_workspace.score(name)
    rendered = scored_workspace.report(list_name=name)
    assert rendered.page.parent == scored_workspace.path / "reports"
    message = read_email(rendered.email)
    assert name in message["Subject"]
    assert message["To"].addresses[0].addr_spec == "z@example.org"
    for html in (rendered.page.read_text(), message.get_body(("html",)).get_content()):
        text = open_page(html, 375).inner_text("body")
        assert all(expected in text for expected in (markup, "<i>Us</i>", "£2.00", "Write to 1 household"))


@pytest.mark.parametrize("donor", ["1,19,Private,HS,Single,Waiter,0,0,10,", f"1,{HIGH_INCOME_CELLS},Y"])
def test_report_renders_with_no_recommended_donors(scored_workspace, write_file, donor):
    scored_workspace.import_list(write_file(f"{HEADER},Do not profile\n{donor}\n"), accept=True)
    scored_workspace.score()
    rendered = scored_workspace.report()
    assert "No letters are recommended" in rendered.page.read_text()
    assert read_email(rendered.email)["Subject"].startswith("0 letters")
