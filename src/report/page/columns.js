// The error of each column, in its own unit.

/** Whether one error for all cells would mix units, or be that of labels' codes. */
const goesByColumn = ({ rows, several }) =>
  rows.some((row) => row.expected && (several || row.expected.labels));

/** A column's error over that of the plain fill; NaN where that says nothing. */
const errorRatio = ({ expected, baseline }) =>
  expected?.size != null && baseline?.size > 0 ? expected.size / baseline.size : NaN;

function columnJudgement({ rows }) {
  const ratios = rows.map(errorRatio).filter((ratio) => !Number.isNaN(ratio));
  const better = ratios.filter((ratio) => ratio < 0.95).length;
  const checked = `${whole(ratios.length)} checked column${ratios.length === 1 ? "" : "s"}`;
  if (ratios.length === 0) return { tone: "good", headline: "The error to expect, by column." };
  if (better === 0)
    return { tone: "doubtful", headline: `No better than the best plain fill in the ${checked}.` };
  return {
    tone: 2 * better >= ratios.length ? "good" : "doubtful",
    headline: `Better than the best plain fill in ${whole(better)} of ${checked}.`,
  };
}

function columnTable({ rows, count }) {
  const error = (errors) =>
    errors?.size == null
      ? "–"
      : errors.labels
        ? `${figure(100 * errors.size, 2)} % wrong`
        : `± ${figure(errors.size)}`;
  const bar = (row) => {
    const ratio = errorRatio(row);
    const look = {
      width: `${100 * Math.min(ratio, 1)}%`,
      background: colour(ratio < 0.95 ? "blue" : "orange"),
    };
    return !Number.isNaN(ratio) && el("div.meter", styled(el("div"), look));
  };
  const columns = [
    ["Column", (row) => row.name],
    ["Expected error", (row) => error(row.expected), true],
    ["Plain fill", (row) => error(row.baseline), true],
    ["Error beside it", bar],
    ["Filled", (row) => whole(row.filled), true],
    ["Left missing", (row) => whole(row.left), true],
    ["Kind", (row) => row.kind],
  ];
  const cut = rows.length < count ? ` Shown: the first ${rows.length} of ${whole(count)}.` : "";
  return el(
    "div.columns",
    table(columns, rows),
    el("p.note", `± is the RMSE, in the column's own unit.${cut}`),
  );
}

/** An axis whose whole numbers stand for labels. */
function levelScale(title, levels) {
  return scale(title, {
    min: -0.5,
    max: levels.length - 0.5,
    afterBuildTicks: (axis) => (axis.ticks = levels.map((_, value) => ({ value }))),
    ticks: { callback: (value) => levels[value] },
  });
}

function truthChart({ points, levels }) {
  if (levels) {
    // A point for each pair of labels, as large as its share.
    const counts = new Map();
    for (const pair of points.map((point) => point.map(Math.round).join()))
      counts.set(pair, (counts.get(pair) ?? 0) + 1);
    const most = Math.max(...counts.values());
    const pairs = [...counts].map(([pair, count]) => {
      const [x, y] = pair.split(",").map(Number);
      return { x, y, count };
    });
    const radius = ({ raw }) => 2 + 12 * Math.sqrt((raw?.count ?? 0) / most);
    const some = (name, shade, isRight) =>
      dots(
        name,
        pairs.filter(({ x, y }) => (x === y) === isRight),
        colour(shade),
        { pointRadius: radius, pointHoverRadius: radius },
      );
    const label = ({ raw }) => `${levels[raw.x]} as ${levels[raw.y]}: ${whole(raw.count)}`;
    return xyChart(
      [some("right", "blue", true), some("wrong", "orange", false)],
      levelScale("true label", levels),
      levelScale("predicted", levels),
      { tooltip: { callbacks: { label } } },
    );
  }
  const ends = [Math.min(...points.flat()), Math.max(...points.flat())];
  return xyChart(
    [
      line(
        "exactly right",
        ends.map((end) => ({ x: end, y: end })),
        colour("ink"),
        { borderWidth: 1, borderDash: DASHES[1] },
      ),
      dots(
        "held-out cell",
        points.map(([x, y]) => ({ x, y })),
        "#0072b266",
      ),
    ],
    scale("true value"),
    scale("predicted"),
  );
}

function truthCard(variables) {
  const count = ({ points, count }) =>
    `${points.length < count ? `${whole(points.length)} of ` : ""}${whole(count)} held-out cells.`;
  const note = el("span", count(variables[0]));
  const box = chartBox("Truth against prediction", truthChart(variables[0]));
  const show = (place) => {
    note.textContent = count(variables[place]);
    box.redraw(truthChart(variables[place]));
  };
  const names = variables.map(({ name }) => name);
  return card(
    "Truth against prediction",
    note,
    box,
    names.length > 1 && el("div.controls", chooser("column", names, show)),
  );
}
