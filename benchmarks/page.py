"""How long Chromium takes to open a large HTML report and site, against small ones: `page.py`."""

import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import Browser, sync_playwright
from tabulate import tabulate

LARGE, SMALL, ROUNDS = 100_000, 100, 5
STEPS = {"Opening, until the list is painted": "3 s", "CPU of that tab": "", "The first search": ""}
"""What is timed, and the bound that it must hold."""
ADAPTER = "def total(asked): return {'sum': asked['a'] + asked['b'] + (asked['a'] % 10 == 0)}"
PAINTED = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"


def write_pages(folder: Path, size: int) -> list[Path]:
    """The report and the site. A tenth of the results are failures."""
    vectors = (
        {"id": f"v{n}", "input": {"a": n, "b": 7 * n}, "expected": {"output": {"sum": 8 * n}}}
        for n in range(size)
    )
    (folder / "s.jsonl").write_text("\n".join(map(json.dumps, vectors)))
    (folder / "adapter.py").write_text(ADAPTER)
    report = folder / f"{size}.html"
    vecrun = Path(sys.executable).with_name("vecrun")
    words = [vecrun, "run", "s.jsonl", "--python", "adapter.py:total", "--html", report]
    words += ["--json", "report.json"]
    log = subprocess.run(words, cwd=folder, capture_output=True, text=True, check=False).stdout
    if f"{size // 10} failures" not in log:
        sys.exit(f"the run did not do its work:\n{log}")
    words = [vecrun, "site", "mine=report.json", "--out", f"{size}"]
    subprocess.run(words, cwd=folder, capture_output=True, check=True)
    return [report, folder / f"{size}/index.html"]


def measure(browser: Browser, report: Path, size: int) -> tuple[float, float, float]:
    """The values of `STEPS`. CPU time is steadier than the clock on a busy machine."""
    page = browser.new_page()
    tools = page.context.new_cdp_session(page)
    tools.send("Performance.enable")
    began = time.perf_counter()
    page.goto(report.as_uri())
    page.evaluate(PAINTED)
    opened = time.perf_counter()
    metrics = {m["name"]: m["value"] for m in tools.send("Performance.getMetrics")["metrics"]}
    # The site's search ignores answers. A tenth of the inputs have an `a` that ends in 0.
    page.fill("#text", '0,"b"' if report.name == "index.html" else "wrong output")
    page.evaluate(PAINTED)
    searched = time.perf_counter()
    if not page.inner_text("#found").startswith(f"{size // 10:,} of {size:,}"):
        sys.exit(f"{report} does not list its failures")
    page.close()
    return opened - began, metrics["ProcessTime"], searched - opened


def main() -> None:
    if not (chromium := shutil.which("chromium")):
        print("the HTML report: skipped, for want of Chromium")
        return
    with tempfile.TemporaryDirectory() as name, sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium)
        pages = (write_pages(Path(name), size) for size in (LARGE, SMALL))
        for noun, large, small in zip(("report", "site"), *pages, strict=True):
            print(f"\nThe large {noun} has {large.stat().st_size / 1e6:.1f} MB.")
            compare(browser, large, small)


def compare(browser: Browser, large: Path, small: Path) -> None:
    taken = [
        (*measure(browser, large, LARGE), *measure(browser, small, SMALL))
        for _ in range(ROUNDS + 1)
    ]
    medians = [statistics.median(times) for times in zip(*taken[1:], strict=True)]
    rows = [
        [step, f"{ours:.2f} s", f"{baseline:.2f} s", f"{ours / baseline:.1f}x", must]
        for (step, must), ours, baseline in zip(STEPS.items(), medians, medians[3:], strict=False)
    ]
    print(tabulate(rows, ["Step", f"{LARGE:,} results", f"{SMALL}", "Ratio", "Must"], "github"))


if __name__ == "__main__":
    main()
