"""`almoner report data`, in a real browser."""

import numpy as np
import pandas as pd
import pytest

from scoring.reporting import data
from tests.conftest import copy_workspace


@pytest.fixture(scope="module")
def html(census_workspace, tmp_path_factory):
    workspace = copy_workspace(census_workspace, tmp_path_factory.mktemp("data_report") / "workspace")
    return workspace.report("data").page.read_text(encoding="utf-8")


def get_text(page, selector):
    return " ".join(page.locator(selector).first.inner_text().split())


@pytest.mark.parametrize("width", [375, 1200])
def test_report_displays_insight_view_values(html, open_page, width):
    page = open_page(html, width)
    assert "32,561 people 24.1% have a high income 13 columns describe them 0.796 bits" in get_text(page, ".tiles")
    assert get_text(page, "#gains tbody tr") == "relationship protected 0.0474 0.1540 0.1654"
    assert page.locator("#distributions h3").count() == 13
    assert "capital_gain as it is 11.95 1,078 54,540,864 log1p 3.096" in get_text(page, "#skew")
    assert page.locator("#skew h3").all_inner_texts() == [
        f"capital_{suffix}, before and after" for suffix in ("gain", "loss")
    ]
    assert "drop education keep education_num 1.00 correlation ratio Nothing" in get_text(page, "#redundant")
    assert "workclass Filed as unknown for 1,836 (5.6%)" in get_text(page, "#quality")
    assert "hours_per_week Hours worked in a week. 0 to 168" in get_text(page, "#dictionary")


def test_heat_map_shows_row_given_column(html, open_page):
    page = open_page(html, 1200)
    names = page.locator(".heat tbody th").all_inner_texts()
    cells = np.reshape(page.locator(".heat tbody td").all_inner_texts(), (14, 14))
    heat = pd.DataFrame(cells, names, names)
    assert (heat.loc["sex", "relationship"], heat.loc["relationship", "sex"]) == ("0.43", "0.18")
    assert heat.loc["age", "marital_status"] == heat.loc["marital_status", "age"] == "0.57"


def test_report_truncates_wide_population_and_escapes_html(workspace, run_cli, open_page, monkeypatch):
    monkeypatch.setattr(data, "MAX_CHART_COLUMNS", 4)
    monkeypatch.setattr(data, "MAX_HEAT_MAP_COLUMNS", 3)
    rng = np.random.default_rng(0)
    labels = rng.random(400) < 0.3
    population = pd.DataFrame({f"noise {index}": rng.normal(size=400) * 1e9 for index in range(5)})
    population["<i>" + "long" * 30] = np.where(labels, '"><img src=x>' + "w" * 200, "{{ 1 }}")
    population["branch"] = [f"b{index % 100}" for index in range(400)]
    population["miles"] = ["far", *map(str, range(399))]
    workspace.import_census(population.assign(is_high_income=labels), replace=True)
    assert run_cli(workspace, "report", "data").exit_code == 0
    [path] = (workspace.path / "reports").glob("data-*.html")
    page = open_page(path.read_text(encoding="utf-8"), 375)
    assert page.locator("img").count() == 0
    assert '"><img src=x>' in get_text(page, "#dictionary")
    assert "and 40 more" in get_text(page, "#dictionary")
    assert (page.locator("#gains tbody tr").count(), page.locator(".heat tbody tr").count()) == (4, 4)
    assert "hold all 8" in get_text(page, ".note")
    assert "1 value not understood, such as “far”" in get_text(page, "#quality")
