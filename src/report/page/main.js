const report = JSON.parse(document.getElementById("data").textContent);
document
  .querySelector("main")
  .append(
    el(
      "div",
      report.comparison ? comparePage(report) : fitPage(report),
      section("To run it again", el("pre", report.command)),
      el("footer", `Made by tenfill ${report.version}. Charts by Chart.js ${Chart.version}.`),
    ),
  );
pendingCharts.forEach((draw) => draw());
