// The views of the data itself: the map of gaps, before and after, and series.

const bytesOf = (base64) => Uint8Array.from(atob(base64), (c) => c.charCodeAt(0));

/** Where each packed number lies from the least (0) to the most (1); NaN where there is none. */
function sharesOf({ bytes, width }) {
  const raw = bytesOf(bytes);
  const codes = width === 2 ? new Uint16Array(raw.buffer) : raw;
  return Float64Array.from(codes, (code) => (code === 0 ? NaN : (code - 1) / (256 ** width - 2)));
}

const numbersOf = (packed) =>
  sharesOf(packed).map((share) => packed.least * (1 - share) + packed.most * share);

function gapTest(base64) {
  const bits = bytesOf(base64);
  return (at) => (bits[at >> 3] >> (at & 7)) & 1;
}

const VIRIDIS = [
  [68, 1, 84],
  [71, 45, 123],
  [59, 82, 139],
  [44, 114, 142],
  [33, 145, 140],
  [40, 174, 128],
  [94, 201, 98],
  [173, 220, 48],
  [253, 231, 37],
];
const GREYS = [
  [0, 0, 0],
  [255, 255, 255],
];
const GAP_RAMP = [
  [247, 251, 255],
  [107, 174, 214],
  [8, 48, 107],
];
const NO_VALUE = [228, 231, 235];

function shadeOf(ramp, share) {
  const place = Math.min(Math.floor(share * (ramp.length - 1)), ramp.length - 2);
  const rest = share * (ramp.length - 1) - place;
  return ramp[place].map((part, k) => part + rest * (ramp[place + 1][k] - part));
}

function rampLegend(ramp, least, most, ...more) {
  const background = `linear-gradient(to right, ${ramp.map((rgb) => `rgb(${rgb})`)})`;
  return el("p.note.legend", least, styled(el("span.ramp"), { background }), most, ...more);
}

/** A canvas with a pixel for each cell. `paint` takes the colour of (row, column). */
function heatMap(description, rows, columns, isImage) {
  const [height, width] = [rows?.labels.length ?? 1, columns.labels.length];
  const canvas = Object.assign(el("canvas"), { width, height });
  canvas.setAttribute("role", "img");
  canvas.setAttribute("aria-label", description);
  const [tall, broad] = [rows?.size ?? 1, columns.size];
  styled(
    canvas,
    isImage
      ? { aspectRatio: `${broad} / ${tall}` }
      : { height: `${Math.min(Math.max(14 * height, 60), 260)}px` },
  );
  // North is up.
  const flips =
    /^lat(itude)?$/i.test(rows?.name) && Number(rows.labels[0]) < Number(rows.labels.at(-1));
  const down = flips ? { ...rows, labels: [...rows.labels].reverse() } : rows;
  if (flips) styled(canvas, { transform: "scaleY(-1)" });
  const ticks = (axis, way) =>
    el(
      `div.ticks.${way}`,
      axis
        ? [
            el("span", String(axis.labels[0])),
            el("span.name", axis.name),
            el("span", String(axis.labels.at(-1))),
          ]
        : [],
    );
  const box = el("div.heat", ticks(down, "down"), canvas, ticks(columns, "across"));
  if (isImage) styled(box, { maxWidth: `${30 + (520 * broad) / tall}px` });
  box.paint = (shade) => {
    const image = new ImageData(width, height);
    for (let at = 0; at < width * height; ++at)
      image.data.set([...shade(Math.floor(at / width), at % width), 255], 4 * at);
    canvas.getContext("2d").putImageData(image, 0, 0);
  };
  return box;
}

function gapMapCard({ gapMap, pictures, summary }) {
  const shares = sharesOf(gapMap.shares);
  const map = heatMap("Map of gaps", gapMap.rows, gapMap.columns, pictures.image);
  map.paint((row, column) =>
    shadeOf(GAP_RAMP, shares[row * gapMap.columns.labels.length + column]),
  );
  const note = `The share of cells that were missing${summary.shape.length > 2 ? ", over all of the other axes" : ""}.`;
  return wide(
    card(
      "Map of gaps",
      note,
      map,
      rampLegend(GAP_RAMP, percent(gapMap.shares.least), "100 % missing"),
    ),
  );
}

function sampleNote(axes, which = "") {
  const cut = axes.filter((axis) => axis.labels.length < axis.size);
  const parts = cut.map(
    (axis) => `${whole(axis.labels.length)} of ${whole(axis.size)} along ${axis.name}`,
  );
  return cut.length > 0 ? `Shown: ${parts.join(", ")}${which}.` : "";
}

/** A slider for each axis. `onChange` gets the number of the combination, row-major. */
function axisSliders(axes, onChange, first = 0) {
  const sizes = axes.map((axis) => axis.labels.length);
  const places = sizes.map(
    (size, n) => Math.floor(first / sizes.slice(n + 1).reduce((a, b) => a * b, 1)) % size,
  );
  const move = (n) => (place) => {
    places[n] = place;
    onChange(places.reduce((sum, each, k) => sum * sizes[k] + each, 0));
  };
  return axes.map((axis, n) =>
    slider(sizes[n], (place) => `${axis.name}: ${axis.labels[place]}`, move(n), places[n]),
  );
}

/** Of `count` blocks of `size` cells, the one whose gaps are nearest to a third of it. */
function tellingBlock(isGap, count, size, first = 0) {
  const distances = Array.from({ length: count }, (_, block) => {
    let gaps = 0;
    for (let at = 0; at < size; ++at) gaps += isGap(first + block * size + at);
    return gaps === 0 ? Infinity : Math.abs(gaps - size / 3);
  });
  return distances.reduce(
    (best, distance, block) => (distance < distances[best] ? block : best),
    0,
  );
}

function picturesCard({ pictures, list }) {
  const shares = sharesOf(pictures.values);
  const isGap = gapTest(pictures.gaps);
  const axes = [...pictures.axes];
  const channels = pictures.hasChannels ? axes.pop().labels.length : 1;
  const columns = axes.pop();
  const rows = pictures.hasRows ? axes.pop() : null;
  const frameSize = (rows?.labels.length ?? 1) * columns.labels.length * channels;
  const ramp = pictures.image ? GREYS : VIRIDIS;
  const maps = ["Before", "After"].map((name) => heatMap(name, rows, columns, pictures.image));

  const draw = (frame) =>
    maps.forEach((map, isAfter) =>
      map.paint((row, column) => {
        const at = frame * frameSize + (row * columns.labels.length + column) * channels;
        const share = (k) => (!isAfter && isGap(at + k) ? NaN : shares[at + k]);
        if (channels < 3) return Number.isNaN(share(0)) ? NO_VALUE : shadeOf(ramp, share(0));
        return NO_VALUE.map((blank, k) => (Number.isNaN(share(k)) ? blank : 255 * share(k)));
      }),
    );
  const first = tellingBlock(isGap, shares.length / frameSize, frameSize);
  draw(first);

  const ends = pictures.scaled
    ? ["each column's least", "its most"]
    : [figure(pictures.values.least), figure(pictures.values.most)];
  const missing = [styled(el("span.swatch"), { background: `rgb(${NO_VALUE})` }), "missing"];
  return wide(
    card(
      "Before and after",
      sampleNote(
        [rows, columns, ...axes].filter(Boolean),
        list ? " (the most often observed)" : "",
      ),
      el(
        "div.pair",
        el("div", el("p.note", "As given"), maps[0]),
        el("div", el("p.note", "Filled"), maps[1]),
      ),
      channels < 3 ? rampLegend(ramp, ...ends, missing) : el("p.note.legend", missing),
      el("div.controls", axisSliders(axes, draw, first)),
    ),
  );
}

function seriesCard({ series, level }) {
  if (!series) return null;
  const isGap = gapTest(series.gaps);
  const axes = [...series.axes];
  const steps = axes.pop();
  const sensors = axes.shift();
  const length = steps.labels.length;
  const runs = axes.reduce((count, axis) => count * axis.labels.length, 1);
  const span = Math.min(length, innerWidth < 600 ? 120 : 300);
  const telling = tellingBlock(isGap, series.sensors.length * runs, length);
  const view = { sensor: Math.floor(telling / runs), run: telling % runs };
  view.start = span * tellingBlock(isGap, Math.floor(length / span), span, telling * length);

  const datasets = () => {
    const lines = series.sensors[view.sensor];
    const gapAt = (step) => isGap((view.sensor * runs + view.run) * length + step);
    const points = (packed, isShown = () => true) => {
      const numbers = numbersOf(packed);
      return Array.from({ length: span }, (_, k) => view.start + k).map((x) => ({
        x,
        y: isShown(x) ? numbers[view.run * length + x] : NaN,
      }));
    };
    const band = { borderWidth: 0, backgroundColor: "#e69f0040", pointHitRadius: 0 };
    return [
      dots("filled", points(lines.values, gapAt), colour("red"), {
        pointStyle: "rectRot",
        pointRadius: 3.2,
      }),
      line(
        "observed",
        points(lines.values, (x) => !gapAt(x)),
        colour("blue"),
        { borderWidth: 1.5, pointRadius: 1.3 },
      ),
      line("", points(lines.values), colour("orange"), { borderWidth: 1 }),
      ...(lines.lower && !lines.levels
        ? [
            line(`${percent(level)} band`, points(lines.upper), "", { ...band, fill: "+1" }),
            line("", points(lines.lower), "", band),
          ]
        : []),
    ];
  };
  const label = (step) => String(steps.labels[step] ?? "");
  const x = scale(steps.name, {
    bounds: "data",
    ticks: { callback: label, maxRotation: 0, precision: 0, autoSkipPadding: 20 },
  });
  const chart = () => {
    const { levels } = series.sensors[view.sensor];
    const value = (y) => (levels ? levels[Math.round(y)] : figure(y, 4));
    const tooltip = {
      filter: (item) => item.datasetIndex < 2,
      callbacks: {
        label: ({ parsed, dataset }) => `${label(parsed.x)}: ${value(parsed.y)} (${dataset.label})`,
      },
    };
    return xyChart(datasets(), x, levels ? levelScale("", levels) : scale("value"), { tooltip });
  };
  const box = chartBox("A series with its fills", chart(), 320);
  const set = (key) => (value) => {
    view[key] = value;
    box.redraw(chart());
  };
  return wide(
    card(
      "One series",
      sampleNote(series.axes),
      box,
      el(
        "div.controls",
        sensors && chooser(sensors.name, sensors.labels, set("sensor"), view.sensor),
        axisSliders(axes, set("run"), view.run),
        slider(length - span + 1, (start) => `from ${label(start)}`, set("start"), view.start),
      ),
    ),
  );
}
