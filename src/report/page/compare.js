// The page of a comparison.

/** The results, one list for each input and split. */
function problemsOf({ results, methods }) {
  return Array.from({ length: Math.ceil(results.length / methods.length) }, (_, k) =>
    results.slice(k * methods.length, (k + 1) * methods.length),
  );
}

/** The methods, the best first: by mean rank, or where there are no tests by their first error. */
function standings({ methods, tests, results, rank_by: metric }) {
  const scored = methods.map((name, k) => ({
    name,
    score: tests ? tests.mean_ranks[name] : results[k][metric],
  }));
  return scored.filter(({ score }) => score != null).sort((a, b) => a.score - b.score);
}

/** The longest runs of the standings whose mean ranks lie within the critical difference. */
function cliquesOf(ranked, difference) {
  const ends = ranked.map(
    ({ score }) => ranked.filter((other) => other.score - score <= difference).length - 1,
  );
  return ends
    .map((end, start) => [start, end])
    .filter(([start, end]) => end > start && end !== ends[start - 1]);
}

function compareVerdict(comparison) {
  const { tests, warnings } = comparison;
  const metric = comparison.rank_by.toUpperCase();
  const ranked = standings(comparison);
  const [first, second] = ranked;
  const figures = ranked
    .slice(0, 4)
    .map(({ name, score }, k) =>
      keyFigure(
        name,
        figure(score),
        tests ? `mean rank by ${metric}` : metric,
        score / (ranked.at(-1).score || 1),
        k === 0 ? "blue" : "grey",
      ),
    );
  if (!tests || !second) {
    const headline = first
      ? `${first.name} had the lowest ${metric}.`
      : `No method has a ${metric}.`;
    return verdict({
      tone: "doubtful",
      headline,
      detail: "One method or one split cannot show whether a difference is more than chance.",
      figures,
      warnings,
    });
  }
  const clear =
    tests.friedman.p < 0.05 && second.score - first.score > tests.nemenyi.critical_difference;
  return verdict({
    tone: clear && warnings.length === 0 ? "good" : "doubtful",
    headline: clear
      ? `${first.name} is clearly the best by ${metric}.`
      : `${first.name} ranks first by ${metric}, but its lead over ${second.name} may be chance.`,
    detail: `Ranked in ${tests.blocks} trials. Mean ranks must differ by ${figure(tests.nemenyi.critical_difference)} to count at the 5 % level (Nemenyi); Friedman's p is ${figure(tests.friedman.p, 2)}.`,
    figures,
    warnings,
  });
}

function differenceCard(comparison) {
  const ranked = standings(comparison);
  const difference = comparison.tests.nemenyi.critical_difference;
  const cliques = cliquesOf(ranked, difference);
  const across = (y, from, to) => [
    { x: from, y },
    { x: to, y },
  ];
  const bottom = ranked.length + cliques.length / 2;
  const datasets = [
    dots(
      "mean rank",
      ranked.map(({ score }, y) => ({ x: score, y })),
      colour("blue"),
      { pointRadius: 6, clip: false },
    ),
    line("critical difference", across(-1, 1, 1 + difference), colour("orange"), {
      borderWidth: 4,
    }),
    ...cliques.map(([start, end], k) =>
      line(
        k === 0 ? "no clear difference" : "",
        across(ranked.length + k / 2, ranked[start].score - 0.02, ranked[end].score + 0.02),
        colour("ink"),
        { borderWidth: 5 },
      ),
    ),
    ...ranked.map(({ score }, y) =>
      line(
        "",
        [
          { x: score, y },
          { x: score, y: bottom },
        ],
        colour("grey"),
        { borderWidth: 1, borderDash: DASHES[2] },
      ),
    ),
  ];
  const x = scale("mean rank (1 is the best)", {
    min: 0.9,
    max: Math.max(ranked.length, 1 + difference) + 0.1,
    ticks: { precision: 0 },
  });
  const y = scale("", {
    reverse: true,
    min: -1.5,
    max: bottom,
    ticks: { stepSize: 1, autoSkip: false, callback: (k) => ranked[k]?.name.slice(0, 24) ?? null },
  });
  const note = "A black bar joins methods whose mean ranks are too close to tell apart.";
  return wide(
    card(
      "Critical-difference diagram",
      note,
      chartBox("Critical-difference diagram", xyChart(datasets, x, y), 150 + 30 * bottom),
    ),
  );
}

function pairsCard({ tests }) {
  const columns = [
    ["Pair", (row) => `${row.first} against ${row.second}`],
    ["Wins", (row) => whole(row.wins), true],
    ["Losses", (row) => whole(row.losses), true],
    ["p", (row) => figure(row.p), true],
    ["p (Holm)", (row) => figure(row.p_holm), true],
  ];
  return wide(
    card(
      "Pairs",
      "Wilcoxon's signed-rank test; Holm's p allows for the number of pairs.",
      table(columns, tests.wilcoxon, (row) => row.p_holm < 0.05),
    ),
  );
}

function problemCard(results, metric) {
  const withSpread = (key) => (row) =>
    figure(row[key], 4) + (row.deviation[key] == null ? "" : ` ± ${figure(row.deviation[key], 2)}`);
  const columns = [
    ["Method", (row) => (row.failure ? `${row.method} failed: ${row.failure}` : row.method)],
    ["RMSE", withSpread("rmse"), true],
    ["MAE", withSpread("mae"), true],
    ["MAPE %", (row) => figure(row.mape), true],
    ["Seconds", (row) => figure(row.seconds, 2), true],
  ];
  const least = Math.min(...results.map((row) => row[metric] ?? Infinity));
  const [{ input, split, train, test }] = results;
  return wide(
    card(
      input,
      `Split ${split}: ${whole(train)} cells fitted, ${whole(test)} judged.`,
      table(columns, results, (row) => row[metric] === least),
    ),
  );
}

function comparePage({ comparison, resultCount }) {
  const { methods, results, tests, notes } = comparison;
  const cut =
    results.length < resultCount
      ? [`Only the first ${whole(results.length)} of ${whole(resultCount)} results are shown.`]
      : [];
  const inputs = [...new Set(results.map((result) => result.input))];
  return [
    masthead(
      `Comparison of ${methods.length === 1 ? "1 method" : `${methods.length} methods`}`,
      inputs.length > 3 ? `${inputs.length} inputs` : inputs.join(", "),
    ),
    compareVerdict(comparison),
    section(
      "Errors",
      problemsOf(comparison).map((problem) => problemCard(problem, comparison.rank_by)),
    ),
    tests &&
      section("Are the differences real?", differenceCard(comparison), pairsCard(comparison)),
    section("Notes", notes.length + cut.length > 0 && card("", "", bullets([...notes, ...cut]))),
  ];
}
