// Cells, and tables that sort, filter and grow on demand.

const FIRST_ROWS = 25;
const MORE_ROWS = 500;
const LONG_TEXT = 48;
const collator = new Intl.Collator("en", { numeric: true });

function drawCell({ text, link: address, move, tone, range, parts: others = [] }) {
  const own = address == null ? html("span", {}, text) : link(address, text, move);
  if (tone) own.classList.add("tag", tone);
  return [range && drawRange(range), text && own, others.map((it) => [...drawCell(it), " "])];
}

function drawRange(range) {
  const [low, mean, high] = range.map((share) => 4 + 88 * share);
  return svg(
    "svg",
    { class: "range", viewBox: "0 0 96 12", "aria-hidden": true },
    svg("path", { class: "scale", d: "M4 6H92" }),
    svg("path", { class: "interval", d: `M${low} 6H${high}` }),
    svg("circle", { cx: mean, cy: 6, r: 3.5 }),
  );
}

function cellText(cell) {
  return [cell, ...(cell.parts ?? [])].map((it) => it.text).join(" ");
}

function columnClass(cells) {
  if (cells.some((cell) => cell.range)) return "estimate";
  if (cells.some((cell) => cell.value != null)) return "number";
  return cells.some((cell) => cellText(cell).length > LONG_TEXT) ? "long" : "short";
}

/** A cell without a number comes last either way. */
function compareCells(a, b, sign) {
  if (a.value == null && b.value == null) return sign * collator.compare(cellText(a), cellText(b));
  if (a.value == null || b.value == null) return a.value == null ? 1 : -1;
  return sign * (a.value - b.value);
}

function drawTable({ columns, rows }) {
  const classes = columns.map((_, column) => columnClass(rows.map((row) => row[column])));
  const body = html("tbody");
  const status = html("span", { role: "status" });
  const more = button("Show more", () => show(body.rows.length + MORE_ROWS));
  const filter = html("input", {
    type: "search",
    placeholder: "Filter rows",
    "aria-label": "Filter rows",
    input: () => show(FIRST_ROWS),
  });

  function show(limit) {
    const wanted = filter.value.toLowerCase();
    const has = (cell) => cellText(cell).toLowerCase().includes(wanted);
    const found = rows.filter((row) => row.some(has));
    const draw = (cell, column) =>
      html("td", { class: classes[column], "data-column": columns[column] }, ...drawCell(cell));
    body.replaceChildren(...found.slice(0, limit).map((row) => html("tr", {}, row.map(draw))));
    const [shown, all] = [body.rows.length, found.length].map((it) => it.toLocaleString("en"));
    status.textContent = `${shown} of ${all} rows`;
    more.hidden = found.length <= limit;
    fit();
  }

  /** Columns that would lie out of sight to the right make each row a card. */
  function fit() {
    frame.classList.remove("stacked");
    frame.classList.toggle("stacked", frame.scrollWidth > frame.clientWidth);
  }

  function sort(column) {
    const sign = heads[column].ariaSort === "ascending" ? -1 : 1;
    for (const head of heads) head.ariaSort = null;
    heads[column].ariaSort = sign > 0 ? "ascending" : "descending";
    rows.sort((a, b) => compareCells(a[column], b[column], sign));
    show(Math.max(FIRST_ROWS, body.rows.length));
  }

  const heads = columns.map((name, column) => {
    const label = rows.length > 1 ? button(name, () => sort(column)) : name;
    return html("th", { scope: "col", class: classes[column] }, label);
  });
  const table = html("table", {}, html("thead", {}, html("tr", {}, heads)), body);
  const frame = html("div", { class: "table" }, table);
  // It has the frame's width and no height, so that stacking does not call the observer again.
  const ruler = html("div");
  new ResizeObserver(fit).observe(ruler);
  show(FIRST_ROWS);
  const isLong = rows.length > FIRST_ROWS;
  return html(
    "div",
    {},
    isLong && html("div", { class: "controls" }, filter, status),
    ruler,
    frame,
    isLong && html("div", { class: "controls" }, more),
  );
}
