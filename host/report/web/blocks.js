// One function for each kind of block in src/page/block.rs.

const DIFF_LINES = { "+": "added", "-": "removed", "@": "hunk" };

function drawSection({ title, layout, blocks }, level) {
  const content = () => html("div", { class: "blocks" }, drawBlocks(blocks, level + 1));
  if (layout !== "folded") {
    return html("section", { class: layout }, html(`h${Math.min(level, 6)}`, {}, title), content());
  }
  const hasReplay = blocks.some((block) => block.type === "replay");
  return fill(drawFold(title, content), { class: hasReplay ? "has-replay" : null }, []);
}

/** Its content is drawn when it is first opened. */
function drawFold(title, content) {
  const fold = html("details", {}, html("summary", {}, title));
  fold.addEventListener("toggle", () => fold.append(content()), { once: true });
  return fold;
}

function drawFigures({ figures }) {
  const draw = ({ label, value, note, seeds }) => [
    html("dt", {}, label),
    html("dd", {}, html("b", {}, value), note),
    seeds && html("dd", { class: "seeds" }, `on ${seeds}`),
  ];
  const cards = figures.map((figure) => html("div", {}, draw(figure)));
  return html("dl", { class: "figures" }, cards);
}

function drawFacts({ facts }) {
  const draw = ([label, cell]) => [html("dt", {}, label), html("dd", {}, ...drawCell(cell))];
  return html("dl", { class: "facts" }, facts.map(draw));
}

function drawQuote({ label, syntax, text }) {
  const line = (it) => html("span", { class: syntax === "diff" ? DIFF_LINES[it[0]] : null }, it);
  const isProse = syntax === "prose" || syntax === "observation";
  const lines = isProse ? text : html("code", { class: "lines" }, text.split(/(?<=\n)/).map(line));
  const caption = label && html("figcaption", {}, label);
  return html("figure", { class: "quote" }, caption, html("pre", { class: syntax }, lines));
}

const DRAWERS = {
  section: drawSection,
  note: ({ text }) => html("p", { class: "note" }, text),
  figures: drawFigures,
  facts: drawFacts,
  table: drawTable,
  quote: drawQuote,
  source: drawSource,
  chart: drawChart,
  tree: drawTree,
  replay: drawReplay,
};

/** `level` is that of their headings. */
function drawBlocks(blocks, level) {
  return blocks.map((block) => DRAWERS[block.type](block, level));
}
