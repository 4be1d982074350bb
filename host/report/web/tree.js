// A tree from left to right. Each leaf has a row, and a parent sits amid its children.

const WIDEST_LEVEL = 120;
const TALLEST_ROW = 56;

function treeGrid(branches) {
  const spans = branches.map(() => 0);
  for (let index = branches.length - 1; index >= 0; index--) {
    spans[index] ||= 1;
    if (branches[index].parent != null) spans[branches[index].parent] += spans[index];
  }
  const top = { depth: -1, free: 0 };
  const cells = [];
  for (const [index, { parent }] of branches.entries()) {
    const above = cells[parent] ?? top;
    const row = above.free + (spans[index] - 1) / 2;
    cells.push({ depth: above.depth + 1, row, free: above.free });
    above.free += spans[index];
  }
  const levels = cells.reduce((most, cell) => Math.max(most, cell.depth), 0);
  return { cells, levels, rows: top.free - 1 };
}

function layOutTree(branches, { cells, levels, rows }, width) {
  const centred = (steps, widest, room) => {
    const length = Math.min(room - 36, steps * widest);
    return scale(steps, (room - length) / 2, (room + length) / 2);
  };
  const x = centred(levels, WIDEST_LEVEL, width);
  const y = centred(rows, TALLEST_ROW, PICTURE_HEIGHT);
  const gap = Math.min(levels ? x(1) - x(0) : Infinity, rows ? y(1) - y(0) : Infinity);
  const r = Math.max(1.5, Math.min(13, gap / 2 - 1));
  const places = cells.map(({ depth, row }) => [x(depth), y(row), r]);

  function edges(leads) {
    const curves = branches.map((branch, index) => {
      if (branch.parent == null || branch.leads !== leads) return "";
      const [[x0, y0], [x1, y1]] = [places[branch.parent], places[index]];
      const middle = (x0 + x1) / 2;
      return `M${x0} ${y0}C${middle} ${y0} ${middle} ${y1} ${x1} ${y1}`;
    });
    return svg("path", { class: leads ? "line" : "edge", d: curves.join("") });
  }

  function node({ score, leads }, index) {
    const [cx, cy] = places[index];
    const size = { cx, cy, r: leads ? Math.max(r, 3) : r };
    const shade = { ...size, class: leads ? "shade leads" : "shade", "fill-opacity": score };
    const number = { x: cx, y: cy, class: "middle number" };
    if (r < 3 && !leads) shade.class += " tiny";
    if (r < 9) return svg("circle", shade);
    return [
      svg("circle", { ...size, class: "blank" }),
      svg("circle", shade),
      svg("text", number, `${index}`),
    ];
  }

  const nodes = (leads) => branches.map((it, index) => it.leads === leads && node(it, index));
  return { shapes: [edges(false), edges(true), nodes(false), nodes(true)], places };
}

function drawTree({ branches }) {
  const grid = treeGrid(branches);
  const layOut = (width) => layOutTree(branches, grid, width);
  const { canvas, caption } = picture("Search tree", branches, layOut);
  const keys = [
    legendKey("line", "way to the best"),
    legendKey("empty", "score 0"),
    legendKey("full", "score 1"),
  ];
  return html("figure", {}, html("div", { class: "legend" }, keys), canvas, caption);
}
