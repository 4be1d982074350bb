// What charts and trees share: they fit their box, and a pointer or the keys pick their points.

const PICTURE_HEIGHT = 250;
const HINT = "Click a point, or use the arrow keys and Enter.";
const KEY_STEPS = { ArrowLeft: -1, ArrowUp: -1, ArrowRight: 1, ArrowDown: 1 };
const POINTER_REACH = 40;

/** `layOut(width)` gives the shapes, and the places of the points, which have labels and links. */
function picture(name, points, layOut) {
  const caption = html("figcaption", { "aria-live": "polite" }, HINT);
  const ring = svg("circle", { class: "ring" });
  const canvas = svg("svg", { tabindex: 0, role: "application", "aria-label": name });
  let places = [];
  let picked = -1;

  function pick(index) {
    picked = index;
    const [cx, cy, radius] = places[index] ?? [0, 0, -4];
    fill(ring, { cx, cy, r: radius + 4 }, []);
    caption.textContent = visible(points[index]?.label ?? HINT);
    canvas.classList.toggle("picking", index >= 0);
  }

  function point(event) {
    const box = canvas.getBoundingClientRect();
    let [nearest, reach] = [-1, POINTER_REACH];
    places.forEach(([x, y], index) => {
      const distance = Math.hypot(box.left + x - event.clientX, box.top + y - event.clientY);
      if (distance < reach) [nearest, reach] = [index, distance];
    });
    pick(nearest);
  }

  function open() {
    if (picked >= 0) location.hash = fragment(points[picked].link);
  }

  function keydown(event) {
    const last = points.length - 1;
    const wanted = { Home: 0, End: last }[event.key] ?? picked + KEY_STEPS[event.key];
    if (event.key === "Enter") open();
    if (Number.isNaN(wanted) || event.altKey || event.metaKey) return;
    event.preventDefault();
    pick(Math.max(0, Math.min(last, wanted)));
  }

  function redraw() {
    if (!canvas.clientWidth) return;
    const layout = layOut(canvas.clientWidth);
    places = layout.places;
    canvas.replaceChildren(svg("g", {}, layout.shapes), ring);
    pick(picked);
  }

  function click(event) {
    point(event);
    open();
  }

  const pointerleave = () => pick(-1);
  fill(canvas, { height: PICTURE_HEIGHT, pointermove: point, pointerleave, click, keydown }, []);
  new ResizeObserver(redraw).observe(canvas);
  return { canvas, caption, redraw };
}

/** Maps 0 to `from`, and `most` to `to`. A lone value sits in the middle. */
function scale(most, from, to) {
  return (value) => from + (most ? value / most : 0.5) * (to - from);
}

function legendKey(className, text) {
  return html("span", { class: `key ${className}` }, text);
}
