"""The HTML report, opened in headless Chromium."""

import json
import re
import shlex
import shutil

import numpy as np
import pandas as pd
import pytest
from PIL import Image

sync_api = pytest.importorskip("playwright.sync_api")

HOSTILE = "</script><img src=http://localhost:1/x onerror=alert(1)><!--"


@pytest.fixture(scope="module")
def browser():
    if not shutil.which("chromium"):
        pytest.skip("chromium is not installed")
    with sync_api.sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), timeout=0)


@pytest.fixture
def report(browser, tenfill):
    """Runs a command and opens its report on a phone. It must stay quiet, offline and small."""
    page = browser.new_page(viewport={"width": 375, "height": 667}, offline=True)
    page.set_default_timeout(0)
    faults = []
    page.on("console", lambda message: faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(str(error)))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda asked: asked.url.startswith("file:") or faults.append(asked.url))

    def open_report(*words):
        summary = tenfill(*words, "--report", "report.html")
        path = tenfill.folder / "report.html"
        assert path.stat().st_size < 5_000_000
        page.goto(path.as_uri())
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
        assert not re.search(r"\b(NaN|undefined|null|false)\b", page.inner_text("main"))
        return page, summary

    yield open_report
    page.close()
    assert faults == []


def headings(page):
    return set(page.locator("h3").all_inner_texts())


def chart_data(page, label):
    script = """label => Chart.getChart(document.querySelector(`canvas[aria-label="${label}"]`))
        .data.datasets.map(set => [set.label, set.data.map(point => point.y ?? point)])"""
    return dict(page.evaluate(script, label))


def pixels(page, label):
    script = """label => { const canvas = document.querySelector(`canvas[aria-label="${label}"]`);
        const {width, height} = canvas;
        const copy = new OffscreenCanvas(width, height).getContext("2d");
        copy.drawImage(canvas, 0, 0);
        return [height, [...copy.getImageData(0, 0, width, height).data]]; }"""
    height, numbers = page.evaluate(script, label)
    return np.reshape(numbers, (height, -1, 4))[..., :3]


def sensor_table(folder, names, rows=240):
    random = np.random.default_rng(0)
    hours = np.arange(rows)
    values = 10 + np.outer(np.sin(hours / 4), 1 + random.random(len(names)))
    values[random.random(values.shape) < 0.2] = np.nan
    times = np.datetime64("2024-01-01T00:00") + hours * 60
    lines = [",".join(["time", *names])]
    lines += [",".join([str(t), *map(str, row)]) for t, row in zip(times, values, strict=True)]
    (folder / "in.csv").write_text("\n".join(lines) + "\n")
    return values


def test_the_first_screen_gives_the_error_the_baseline_the_amount_and_warnings(report, tenfill):
    tenfill("synth", "-o", "in.npy", "--kind", "sensors", "--shape", "12,7,24", "--noise", "0.1")
    words = ("fill", "in.npy", "-o", "my out.npy", "--method", "halrtc", "--set", "iterations=5")
    page, summary = report(*words)
    verdict = page.locator(".verdict")
    figures = [
        float(text.replace(",", "")) for text in verdict.locator("strong").all_inner_texts()[:3]
    ]
    wanted = [summary["expected"]["rmse"], summary["baseline"]["rmse"], summary["filled"]]
    assert figures == pytest.approx(wanted, rel=0.01)
    assert "had not converged" in verdict.inner_text()
    box = verdict.bounding_box()
    assert box["y"] + box["height"] < 667
    assert headings(page) >= {
        *("Map of gaps", "Before and after", "One series", "Truth against prediction"),
        *("Error by gap length", "Training and validation", "Singular values"),
    }
    assert shlex.split(page.inner_text("pre"))[: len(words) + 1] == ["tenfill", *words]

    first = pixels(page, "After")
    slider = page.locator("input[type=range]").first
    slider.fill("0" if slider.input_value() != "0" else "1")
    assert (pixels(page, "After") != first).any()


def test_labels_stay_text_and_a_series_shows_its_own_fills_and_band(report, tenfill):
    given = sensor_table(tenfill.folder, [HOSTILE, "b", "c", "d"], rows=120)
    page, _ = report("fill", "in.csv", "-o", "out.csv", "--method", "halrtc")
    assert page.locator("img").count() == 0
    assert page.locator("option").first.inner_text().startswith("</script><img")

    page.select_option("select", label="c")
    lines = chart_data(page, "A series with its fills")
    filled = np.genfromtxt(tenfill.folder / "out.csv", delimiter=",", skip_header=1)[:, 3]
    gaps = np.isnan(given[:, 2])
    np.testing.assert_allclose(lines["observed"], given[:, 2], atol=1e-3)
    np.testing.assert_allclose(lines["filled"], np.where(gaps, filled, np.nan), atol=1e-3)
    assert (np.array(lines["90 % band"])[gaps] > filled[gaps] - 1e-3).all()


def test_an_image_is_shown_in_its_own_colours(report, tenfill):
    rows, columns = np.mgrid[:20, :30]
    image = np.stack([10 * rows, 8 * columns, 4 * (rows + columns)], axis=-1).astype(np.uint8)
    hidden = np.random.default_rng(0).random((20, 30)) < 0.3
    Image.fromarray(image).save(tenfill.folder / "in.png")
    Image.fromarray(hidden).save(tenfill.folder / "mask.png")
    page, _ = report("fill", "in.png", "--mask", "mask.png", "-o", "out.png", "--method", "halrtc")
    np.testing.assert_allclose(
        pixels(page, "After"), Image.open(tenfill.folder / "out.png"), atol=2
    )
    assert len(np.unique(pixels(page, "Before")[hidden], axis=0)) == 1
    np.testing.assert_array_equal(pixels(page, "Map of gaps")[..., 0] < 100, hidden)


def test_a_fit_of_a_list_shows_its_curves_and_candidates(report, tenfill):
    tenfill(
        "synth", "-o", "in.tns", "--kind", "ratings", "--shape", "300,200", "--observed", "0.04"
    )
    page, summary = report("fit", "in.tns", "-o", "model", "--method", "als", "--effort", "quick")
    curves = chart_data(page, "Error at each iteration")
    assert {"validation", f"stopping point ({summary['iterations']})"} <= set(curves)
    assert page.locator("tbody tr").count() == len(summary["candidates"]) > 0
    assert "Error by how much is known" in headings(page)


def test_a_comparison_shows_its_table_and_critical_difference(report, tenfill):
    name = "<img src=x>.npy"
    tenfill("synth", "-o", name, "--shape", "12,12,12", "--observed", "0.8")
    page, result = report("compare", name, "--methods", "mean,halrtc,bias", "--repeats", "4")
    assert page.locator("img").count() == 0
    assert name in headings(page)
    assert page.inner_text(".verdict h2").startswith("halrtc")
    assert page.inner_text("tr.best td >> nth=0") == "halrtc"
    script = """Chart.getChart(document.querySelector("canvas"))
        .data.datasets.slice(0, 2).map(set => set.data.map(point => point.x))"""
    ranks, bar = page.evaluate(script)
    assert ranks == sorted(result["tests"]["mean_ranks"].values())
    assert bar[1] - bar[0] == pytest.approx(result["tests"]["nemenyi"]["critical_difference"])
    report("compare", name, "--methods", "mean", "--repeats", "1")


@pytest.mark.parametrize(
    ("shape", "gaps", "scale"),
    [
        ((5,), 0.3, 1),
        ((400,), 0.3, 1e-200),
        ((1, 1), 0, 1),
        ((9, 9), 0, 1),
        ((9, 20), 0.3, 0),
        ((3,) * 8, 0.3, 1e200),
    ],
)
def test_odd_data_gets_a_page(report, tenfill, shape, gaps, scale):
    random = np.random.default_rng(0)
    values = np.where(random.random(shape) < gaps, np.nan, scale * random.random(shape))
    np.save(tenfill.folder / "in.npy", values)
    page, _ = report("fill", "in.npy", "-o", "out.npy", "--method", "mean")
    assert {"Map of gaps", "Before and after"} <= headings(page)


def test_a_large_input_with_long_labels_stays_small(report, tenfill):
    sensor_table(tenfill.folder, [f"{'<' * 300}{k}" for k in range(320)], rows=700)
    page, _ = report("fill", "in.csv", "-o", "out.csv", "--method", "mean")
    assert "300 of 320" in page.inner_text("main")

    values = np.random.default_rng(0).random((40, 300, 300), dtype=np.float32)
    np.save(tenfill.folder / "in.npy", np.where(values < 0.3, np.nan, values))
    page, _ = report("fill", "in.npy", "-o", "out.npy", "--method", "mean", "--ordered", "2")
    assert len(json.loads(page.text_content("#data"))["pictures"]["values"]["bytes"]) > 1_000_000


def test_a_table_leads_with_its_columns_each_in_its_own_unit(report, tenfill):
    random = np.random.default_rng(0)
    group = random.integers(3, size=150)
    table = pd.DataFrame({"salt": 4 + group + random.normal(0, 0.1, 150)})
    table["cells"] = 2e5 + 5e4 * group + random.normal(0, 5e3, 150)
    table["kind"] = np.array([HOSTILE, "b", "c"])[group]
    table.mask(random.random(table.shape) < 0.1).to_csv(tenfill.folder / "in.csv", index=False)
    page, summary = report("fill", "in.csv", "-o", "out.csv", "--effort", "quick")
    assert "column" in page.inner_text(".verdict h2")
    for column, row in zip(
        summary["columns"], page.locator(".columns tbody tr").all(), strict=True
    ):
        name, error = row.locator("td").all_inner_texts()[:2]
        wanted = column["expected"].get("rmse") or 100 * column["expected"]["wrong"]
        assert name == column["name"]
        assert float(re.sub(r"[^0-9.]", "", error)) == pytest.approx(wanted, rel=0.05)
    # On one scale, the small column would have a single colour.
    assert all(
        len(np.unique(column, axis=0)) > 2 for column in pixels(page, "After").swapaxes(0, 1)
    )

    page.locator("select").last.select_option(label="kind")
    script = """Chart.getChart(document.querySelector('[aria-label="Truth against prediction"]'))
        .scales.x.ticks.map(tick => tick.label)"""
    assert {label[:9] for label in page.evaluate(script)} == {"</script>", "b", "c"}
    assert page.locator("img").count() == 0
