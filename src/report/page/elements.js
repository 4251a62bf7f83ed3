// The parts that sections are built from. Strings always become text nodes, never markup.

/** "p.note" is a paragraph of that class. Children that are null or false are left out. */
function el(selector, ...children) {
  const [tag, ...classes] = selector.split(".");
  const element = document.createElement(tag);
  element.classList.add(...classes);
  element.append(...children.flat().filter((child) => child != null && child !== false));
  return element;
}

function styled(element, style) {
  Object.assign(element.style, style);
  return element;
}

const colour = (name) =>
  getComputedStyle(document.documentElement).getPropertyValue(`--${name}`).trim();

function figure(number, digits = 3) {
  if (number == null || Number.isNaN(number)) return "–";
  const size = Math.abs(number);
  if (size !== 0 && (size < 1e-3 || size >= 1e7))
    return number.toExponential(digits - 1).replace(/\.?0+e/, "e");
  return number.toLocaleString("en", {
    maximumSignificantDigits: Math.max(digits, String(Math.round(size)).length),
  });
}

const whole = (number) => number.toLocaleString("en", { maximumFractionDigits: 0 });
const percent = (share) => `${figure(100 * share, share > 0.99 ? 6 : 3)} %`;

function card(title, note, ...children) {
  return el("div.card", title && el("h3", title), note && el("p.note", note), ...children);
}

function wide(element) {
  element.classList.add("wide");
  return element;
}

function section(title, ...cards) {
  const present = cards.flat().filter(Boolean);
  return present.length > 0 && el("section", el("h2", title), el("div.cards", present));
}

const bullets = (lines) =>
  lines.length > 0 &&
  el(
    "ul",
    lines.map((line) => el("li", line)),
  );

function masthead(title, note) {
  document.title = `${title} · tenfill`;
  return el("header", el("p.brand", "tenfill report"), el("h1", title), el("p.note", note));
}

/** The first screen. `tone` is "good", "doubtful" or "poor". */
function verdict({ tone, headline, detail, figures, warnings, lead }) {
  return el(
    `section.card.verdict.${tone}`,
    el("h2", headline),
    el("p", detail),
    lead,
    el("div.figures", figures),
    warnings.length > 0 &&
      el("div.warnings", el("b", warnings.length > 1 ? "Warnings" : "Warning"), bullets(warnings)),
  );
}

/** A large number with its name, a bar for `share`, and a line below. */
function keyFigure(name, value, note, share, shade = "blue") {
  const bar =
    share != null &&
    el("div.meter", styled(el("div"), { width: `${100 * share}%`, background: colour(shade) }));
  return el("div", el("p.note", name), el("strong", value), bar, el("p.note", note));
}

/** A column is [heading, the text of a row, whether it is a number]. */
function table(columns, rows, isBest = () => false) {
  const cell = (tag, text, isNumber) => el(isNumber ? `${tag}.number` : tag, text);
  const head = el(
    "tr",
    columns.map(([heading, , isNumber]) => cell("th", heading, isNumber)),
  );
  const body = rows.map((row) =>
    el(
      isBest(row) ? "tr.best" : "tr",
      columns.map(([, text, isNumber]) => cell("td", text(row), isNumber)),
    ),
  );
  return el("div.scroll", el("table", el("thead", head), el("tbody", body)));
}

/** Chooses one of `count` places, and tells `describe(place)` beside it. */
function slider(count, describe, onChange, start = 0) {
  const input = Object.assign(el("input"), { type: "range", min: 0, max: count - 1, value: start });
  const caption = el("span", describe(start));
  input.addEventListener("input", () => {
    caption.textContent = describe(input.valueAsNumber);
    onChange(input.valueAsNumber);
  });
  return count > 1 && el("label", input, caption);
}

function chooser(name, options, onChange, start = 0) {
  const select = el(
    "select",
    options.map((option) => el("option", String(option))),
  );
  select.selectedIndex = start;
  select.addEventListener("change", () => onChange(select.selectedIndex));
  return el("label", el("span", name), select);
}
