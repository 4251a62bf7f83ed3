// The page of a fill or a fit.

function judgement(
  { expected, baseline, warnings, converged, filled, fit_seconds: seconds },
  heldOut,
  columns,
) {
  if (!expected && !goesByColumn(columns)) {
    return filled === 0 && seconds === 0
      ? { tone: "good", headline: "Nothing needed filling.", detail: "No fit was run." }
      : {
          tone: "doubtful",
          headline: "How good this fill is could not be checked.",
          detail: "No known cells were held out, so there is no estimate of its error.",
        };
  }
  const count = heldOut ? `${whole(heldOut.count)} known cells` : "known cells";
  const detail = `Judged on ${count} that were hidden from a trial fit. The real gaps may be harder if they are unlike those.`;
  const sound = converged && warnings.length === 0;
  if (goesByColumn(columns)) {
    const { tone, headline } = columnJudgement(columns);
    return { tone: tone === "good" && !sound ? "doubtful" : tone, headline, detail };
  }
  const size = `Expect fills to be off by about ${figure(expected.rmse)}`;
  if (!(baseline?.rmse > 0))
    return { tone: sound ? "good" : "doubtful", headline: `${size}.`, detail };
  const ratio = expected.rmse / baseline.rmse;
  if (ratio > 0.99)
    return { tone: "poor", headline: `${size}: no better than the plain baseline.`, detail };
  const gain =
    ratio > 0.5
      ? `${figure(100 * (1 - ratio), 2)} % less than`
      : ratio > 1e-3
        ? `${figure(1 / ratio, 2)} times less than`
        : "next to nothing beside";
  return {
    tone: sound && ratio < 0.9 ? "good" : "doubtful",
    headline: `${size}, ${gain} the plain baseline.`,
    detail,
  };
}

function fitVerdict({ summary, heldOut, columns }) {
  const { expected, baseline, filled, observed, left_missing: left } = summary;
  const cells = summary.shape.reduce((a, b) => a * b, 1);
  const worst = Math.max(expected?.rmse ?? 0, baseline?.rmse ?? 0) || 1;
  const error = (name, errors, shade) =>
    errors &&
    !goesByColumn(columns) &&
    keyFigure(
      name,
      figure(errors.rmse),
      `RMSE; MAE ${figure(errors.mae)}`,
      errors.rmse / worst,
      shade,
    );
  const share = (count) => Math.min(count / cells, 1);
  const amount =
    filled + left > 0
      ? keyFigure(
          "Cells filled",
          whole(filled),
          `${percent(share(filled))} of all${left > 0 ? `; ${whole(left)} left missing` : ""}`,
          share(filled),
          "orange",
        )
      : keyFigure(
          "Cells observed",
          whole(observed),
          `${percent(share(observed))} of all`,
          share(observed),
          "orange",
        );
  const state = summary.converged ? "" : "; not converged";
  const method =
    summary.method &&
    keyFigure("Method", summary.method, `${figure(summary.fit_seconds, 2)} s${state}`);
  return verdict({
    ...judgement(summary, heldOut, columns),
    lead: goesByColumn(columns) && columnTable(columns),
    figures: [
      error("Expected error", expected, "blue"),
      error("Plain baseline", baseline, "grey"),
      amount,
      method,
    ],
    warnings: summary.warnings,
  });
}

function heldOutCards({ heldOut, list }) {
  if (!heldOut) return [];
  const { variables, bySensor, byGap, sensorAxis, gapAxis, scaled } = heldOut;
  const [title, note, by] = list
    ? [
        "Error by how much is known",
        `By the number of observations of the cell's ${gapAxis}.`,
        "observations",
      ]
    : [
        "Error by gap length",
        `By the run of gaps along ${gapAxis} that the cell lay in.`,
        "gap length",
      ];
  const worst = ({ groups, count }) =>
    groups.length < count ? `The ${groups.length} worst of ${whole(count)}.` : "The worst first.";
  return [
    truthCard(variables),
    byGap.count > 0 && card(title, note, errorBars(byGap.groups, by, scaled)),
    bySensor?.count > 0 &&
      wide(
        card(
          `Error by ${sensorAxis}`,
          worst(bySensor),
          errorBars(bySensor.groups, sensorAxis, scaled),
        ),
      ),
  ];
}

function historyCard({ history: { steps, best }, summary }) {
  const curve = (key) =>
    steps.filter((step) => step[key] > 0).map((step) => ({ x: step.iteration, y: step[key] }));
  let curves = [
    line("training", curve("train"), colour("blue"), { borderDash: DASHES[1] }),
    line("validation", curve("validation"), colour("orange")),
  ].filter(({ data }) => data.length > 0);
  const hasErrors = curves.length > 0;
  if (!hasErrors) curves = [line("change", curve("change"), colour("blue"))];
  const heights = curves.flatMap(({ data }) => data.map(({ y }) => y));
  if (heights.length === 0) return null;
  const ends = [Math.min(...heights), Math.max(...heights)];
  const mark = (name, x, shade) =>
    line(
      `${name} (${x})`,
      ends.map((y) => ({ x, y })),
      colour(shade),
      { borderWidth: 1.5, borderDash: DASHES[2] },
    );
  const stop = summary.iterations || best || steps.at(-1).iteration;
  curves.push(mark("stopping point", stop, "ink"));
  if (best && best !== stop) curves.push(mark("best on validation", best, "grey"));
  const y = scale(hasErrors ? "RMSE" : "change", {
    type: ends[1] > 30 * ends[0] ? "logarithmic" : "linear",
  });
  const note = summary.stopped ? `The fit stopped because ${summary.stopped}.` : "";
  return card(
    "Training and validation",
    note,
    chartBox(
      "Error at each iteration",
      xyChart(curves, scale("iteration", { ticks: { precision: 0 } }), y),
    ),
  );
}

function spectraCard({ spectra, axisNames }) {
  if (spectra.length === 0) return null;
  // Both axes of a matrix have the same singular values.
  const names = spectra.length === 2 ? ["both axes"] : axisNames;
  const curves = spectra.slice(0, names.length).map((values, n) =>
    line(
      names[n].slice(0, 32),
      values.map((y, k) => ({ x: k + 1, y })),
      PALETTE[n],
      { borderDash: DASHES[n % DASHES.length] },
    ),
  );
  const chart = xyChart(
    curves,
    scale("singular value", { min: 1, ticks: { precision: 0 } }),
    scale("share of the largest", { type: "logarithmic", max: 1 }),
  );
  return card(
    "Singular values",
    "Of the filled data, long axes sampled. A steep fall means low rank.",
    chartBox("Singular values of each axis", chart),
  );
}

function choicesCard({ summary: { candidates, notes, settings } }) {
  const given = Object.entries(settings).map(
    ([key, value]) => `${key} = ${typeof value === "number" ? figure(value, 4) : value}`,
  );
  const lines = [...notes, ...(given.length > 0 ? [`Settings: ${given.join(", ")}.`] : [])];
  if (candidates.length + lines.length === 0) return null;
  const columns = [
    ["Candidate", (row) => row.name],
    ["RMSE", (row) => figure(row.rmse, 4), true],
    ["MAE", (row) => figure(row.mae, 4), true],
    ["Weight", (row) => (row.weight > 0 ? percent(row.weight) : "–"), true],
    ["Outcome", (row) => row.outcome],
  ];
  const sorted = [...candidates].sort(
    (a, b) => b.weight - a.weight || (a.rmse ?? Infinity) - (b.rmse ?? Infinity),
  );
  return wide(
    card(
      "What was tried",
      "",
      candidates.length > 0 && table(columns, sorted, (row) => row.weight > 0),
      bullets(lines),
    ),
  );
}

function fitPage(data) {
  const shape = data.summary.shape
    .map((length, n) => `${whole(length)} (${data.axisNames[n]})`)
    .join(" × ");
  return [
    masthead(
      data.input.split("/").findLast(Boolean) ?? "Data",
      `${shape}; ${whole(data.summary.observed)} observed`,
    ),
    fitVerdict(data),
    section("The fill", picturesCard(data), seriesCard(data), gapMapCard(data)),
    section("How wrong it may be", heldOutCards(data)),
    section("How it was made", historyCard(data), spectraCard(data), choicesCard(data)),
  ];
}
