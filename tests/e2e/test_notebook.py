"""The API in a real Jupyter kernel."""

import subprocess
import sys
from pathlib import Path

import nbformat


def test_notebook_renders_scores_and_report_with_isolated_styles(scored_workspace, browser, tmp_path):
    setup_cell = f"from scoring import Workspace; workspace = Workspace({str(scored_workspace.path)!r})"
    cells = [setup_cell, "workspace.scores().head(1)[['rank']]", "workspace.report()"]
    notebook_path = tmp_path / "analysis.ipynb"
    nbformat.write(nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells))), notebook_path)
    subprocess.run([Path(sys.executable).with_name("jupyter-execute"), "--inplace", notebook_path], check=True)
    notebook = nbformat.read(notebook_path, 4)
    table, report = (cell.outputs[-1]["data"]["text/html"] for cell in notebook.cells[1:])
    page = browser.new_page()
    page.set_content(f"<style>h1 {{ color: red }}</style><h1>Notebook</h1>{table}{report}")
    get_color_script = "heading => getComputedStyle(heading).color"
    assert page.locator("td").inner_text() == "1"
    assert page.locator("h1").evaluate(get_color_script) == "rgb(255, 0, 0)"
    assert page.frame_locator("iframe").locator("h1").evaluate(get_color_script) != "rgb(255, 0, 0)"
    assert page.evaluate("getComputedStyle(document.body).margin") == "8px"
