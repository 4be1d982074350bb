// Points, and a line that steps from one leading point to the next.

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumFractionDigits: 1 });
const CHART_LEFT = 58;

/** Whole numbers at round distances. */
function numberedTicks(most, room) {
  const least = Math.max(1, most / room);
  const power = 10 ** Math.floor(Math.log10(least));
  const step = [1, 2, 5, 10].map((it) => it * power).find((it) => it >= least);
  const values = Array.from({ length: Math.floor(most / step) + 1 }, (_, index) => index * step);
  return values.map((value) => [value, compact.format(value)]);
}

/** A rejected point is a cross, so that colour alone need not tell. */
function marker(tone, [x, y, r]) {
  if (tone !== "bad") return svg("circle", { class: `point ${tone}`, cx: x, cy: y, r });
  const d = `M${x - r} ${y - r}l${2 * r} ${2 * r}m0 ${-2 * r}l${-2 * r} ${2 * r}`;
  return svg("path", { class: "cross bad", d });
}

function layOutChart({ axes, percent, points, unmeasured }, axis, width) {
  const hasFloor = points.some((point) => point.y == null);
  const floor = PICTURE_HEIGHT - 36;
  const most = points.at(-1).x[axis];
  const x = scale(most, CHART_LEFT + 14, width - 28);
  const y = scale(1, hasFloor ? floor - 26 : floor + 4, 12);
  const label = (text, at, height, side) => svg("text", { x: at, y: height, class: side }, text);

  const grid = [0, 0.25, 0.5, 0.75, 1].map((level) => [
    svg("path", { class: "grid", d: `M${CHART_LEFT} ${y(level)}H${width}` }),
    label(percent ? `${100 * level}%` : `${level}`, CHART_LEFT - 6, y(level), "end"),
  ]);
  const room = Math.max(1, Math.floor((width - CHART_LEFT) / 58));
  const named = axes[axis].ticks;
  const ticks = named.length
    ? named.filter((_, index) => index % Math.ceil(named.length / room) === 0)
    : numberedTicks(most, room);
  const r = (point) => (points.length > 200 && !point.leads ? 2 : 4.5);
  const places = points.map((it) => [x(it.x[axis]), it.y == null ? floor : y(it.y), r(it)]);
  const steps = places.filter((_, index) => points[index].leads && points[index].y != null);
  const line = steps.map(([at, height], index) =>
    index ? `H${at}V${height}` : `M${at} ${height}`,
  );
  const markers = (leads) =>
    points.map((it, n) => it.leads === leads && marker(it.tone, places[n]));
  const shapes = [
    grid,
    hasFloor && label(unmeasured, CHART_LEFT - 6, floor, "end"),
    ticks.map(([value, text]) => label(text, x(value), PICTURE_HEIGHT - 12, "middle")),
    markers(false),
    line.length > 0 && svg("path", { class: "line", d: `${line.join("")}H${x(most)}` }),
    markers(true),
  ];
  return { shapes, places };
}

function drawChart(chart) {
  let axis = 0;
  const layOut = (width) => layOutChart(chart, axis, width);
  const { canvas, caption, redraw } = picture(`Chart: ${chart.line}`, chart.points, layOut);

  function choose(chosen) {
    axis = chosen;
    for (const [index, choice] of choices.entries()) choice.ariaPressed = index === axis;
    redraw();
  }

  const choices = chart.axes.map(({ name }, index) => button(name, () => choose(index)));
  choose(0);
  const used = chart.legend.filter(([tone]) => chart.points.some((it) => it.tone === tone));
  const legend = html(
    "div",
    { class: "legend" },
    legendKey("line", chart.line),
    used.map(([tone, text]) => legendKey(tone, text)),
    choices.length > 1 && html("span", { class: "switch", role: "group" }, choices),
  );
  return html("figure", {}, legend, canvas, caption);
}
