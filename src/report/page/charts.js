// Chart.js, set up once.

const PALETTE = [
  "#0072b2",
  "#e69f00",
  "#009e73",
  "#cc79a7",
  "#56b4e9",
  "#d55e00",
  "#000000",
  "#9aa5b1",
];
const DASHES = [[], [6, 3], [2, 2], [8, 3, 2, 3]];

Chart.defaults.animation = false;
Chart.defaults.maintainAspectRatio = false;
Chart.defaults.color = colour("soft");
Chart.defaults.borderColor = "#edf0f3";
Chart.defaults.font.family = getComputedStyle(document.body).fontFamily;
Object.assign(Chart.defaults.plugins.legend.labels, { boxWidth: 14, boxHeight: 4 });

/** Charts need their place in the page before they are drawn. */
const pendingCharts = [];

/** A box for a chart; `box.chart` is set once the page stands. */
function chartBox(description, config, height) {
  const canvas = el("canvas");
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", description);
  const box = styled(el("div.chart", canvas), height ? { height: `${height}px` } : {});
  pendingCharts.push(() => (box.chart = new Chart(canvas, config)));
  box.redraw = (other) => {
    box.chart.destroy();
    box.chart = new Chart(canvas, other);
  };
  return box;
}

function scale(title, options = {}) {
  const isDecade = (value) => Math.abs(Math.log10(value) - Math.round(Math.log10(value))) < 1e-9;
  const ticks = {
    linear: { callback: (value) => figure(value, 6), includeBounds: false },
    logarithmic: {
      callback: (value, _, all) => (isDecade(value) || all.length < 10 ? figure(value) : null),
    },
  }[options.type ?? "linear"];
  return {
    title: { display: Boolean(title), text: title },
    ...options,
    ticks: { ...ticks, ...options.ticks },
  };
}

function line(label, data, shade, options = {}) {
  return {
    label,
    data,
    showLine: true,
    borderColor: shade,
    backgroundColor: shade,
    borderWidth: 2,
    pointRadius: data.length > 1 ? 0 : 3,
    ...options,
  };
}

function dots(label, data, shade, options = {}) {
  return {
    label,
    data,
    showLine: false,
    backgroundColor: shade,
    borderWidth: 0,
    pointRadius: 2.2,
    ...options,
  };
}

/** Points and lines. Data sets without a label are left out of the legend. */
function xyChart(datasets, x, y, plugins = {}) {
  const legend = { labels: { filter: (item) => Boolean(item.text) } };
  const interaction = { mode: "nearest", intersect: false };
  return {
    type: "scatter",
    data: { datasets },
    options: { interaction, scales: { x, y }, plugins: { legend, ...plugins } },
  };
}

/** The RMSE of each group of held-out cells. */
function errorBars(groups, title, isScaled) {
  const afterLabel = (item) => `${whole(groups[item.dataIndex].cells)} held-out cells`;
  const short = (name) => (name.length > 16 ? `${name.slice(0, 15)}…` : name);
  return chartBox(`RMSE by ${title}`, {
    type: "bar",
    data: {
      labels: groups.map((group) => group.name),
      datasets: [
        {
          label: "RMSE",
          data: groups.map((group) => group.rmse),
          backgroundColor: colour("blue"),
          maxBarThickness: 48,
        },
      ],
    },
    options: {
      scales: {
        x: scale(title, {
          type: "category",
          grid: { display: false },
          ticks: { callback: (k) => short(groups[k].name) },
        }),
        y: scale(isScaled ? "RMSE, in standard deviations" : "RMSE"),
      },
      plugins: { legend: { display: false }, tooltip: { callbacks: { afterLabel } } },
    },
  });
}
