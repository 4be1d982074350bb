// An episode, one turn at a time.

/** A frame holds only what follows the bytes that it shares with its seat's last observation. */
function observationAt(frames, index) {
  const encoder = new TextEncoder();
  const pieces = [];
  let wanted = Infinity;
  for (let at = index; at >= 0 && wanted > 0; at--) {
    const { seat, shared, rest } = frames[at];
    if (seat !== frames[index].seat || shared >= wanted) continue;
    if (rest == null) return "(The run did not keep this observation.)";
    pieces.push(encoder.encode(rest).subarray(0, wanted - shared));
    wanted = shared;
  }
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  return pieces.reduceRight((text, piece) => text + decoder.decode(piece), "");
}

/** Browsers refuse to change the address many times a second, as a held key would. */
const BOOKMARK_MILLISECONDS = 350;

/** Gives a function that keeps the address bar at the move shown, without adding to the history. */
function bookmarker(replay, move) {
  let timer = null;
  return function bookmark() {
    if (timer || !replay.isConnected || currentPlace().move === move()) return;
    history.replaceState(null, "", fragment(currentPlace().address, move()));
    timer = setTimeout(() => {
      timer = null;
      if (currentPlace().move) bookmark();
    }, BOOKMARK_MILLISECONDS);
  };
}

/** Draws what goes with a turn. A fold that was open at an earlier turn is open again. */
function drawAside({ replies = [], blocks }, openFolds, level) {
  const drawn = drawBlocks([...replies, ...blocks], level);
  for (const fold of drawn.filter((it) => it.matches("details"))) {
    const title = fold.firstChild.textContent;
    fold.open = openFolds.has(title);
    fold.firstChild.addEventListener("click", () => openFolds[fold.open ? "delete" : "add"](title));
  }
  return drawn.length ? drawn : [html("p", { class: "note" }, "No model was asked here.")];
}

function drawReplay({ transcript, turns }, level) {
  const replay = html("div", { class: "replay" });
  const last = turns.length - 1;
  const heading = html("p", { class: "turn", "aria-live": "polite" });
  const seen = html("pre", { class: "seen", tabindex: 0 });
  const aside = html("div", { class: "aside" });
  const slider = html("input", {
    type: "range",
    max: last,
    value: 0,
    "aria-label": "Turn",
    input: () => step(0),
  });
  const bookmark = bookmarker(replay, () => slider.valueAsNumber + 1);
  const openFolds = new Set();
  const marked = turns.findIndex((turn) => turn.mark);

  function linkTo(index, text, className) {
    const href = fragment(currentPlace().address, index + 1);
    return html("a", { href, class: className, title: "A link to this move" }, text);
  }

  function show(wanted) {
    const index = Math.max(0, Math.min(last, wanted));
    const [{ action }, { title, mark }] = [transcript[index], turns[index]];
    slider.value = index;
    [back.ariaDisabled, forth.ariaDisabled] = [index === 0, index === last];
    replay.classList.toggle("marked", index === marked);
    heading.replaceChildren();
    fill(heading, {}, [
      linkTo(index, title),
      action != null && html("code", {}, action),
      mark && html("span", { class: "tag bad" }, mark),
      !mark && marked >= 0 && linkTo(marked, `Move ${marked + 1}: ${turns[marked].mark} →`, "jump"),
    ]);
    seen.textContent = visible(observationAt(transcript, index).trimEnd());
    aside.replaceChildren(...drawAside(turns[index], openFolds, level));
    aside.scrollTo(0, 0);
    // Games put the position last.
    requestAnimationFrame(() => seen.scrollTo(0, seen.scrollHeight));
  }

  function step(distance) {
    show(slider.valueAsNumber + distance);
    bookmark();
  }

  const back = button("← Back", () => step(-1));
  const forth = button("Forward →", () => step(1));
  const seek = () => show(currentPlace().move - 1);
  seek();
  const hasAside = turns.some((turn) => turn.replies || turn.blocks.length > 0);
  const board = html(
    "figure",
    { class: "quote" },
    html("figcaption", {}, "What the player saw"),
    seen,
  );
  return fill(replay, { seek }, [
    html("div", { class: "controls" }, back, slider, forth),
    heading,
    html("div", { class: "panes" }, board, hasAside && aside),
  ]);
}

/** Takes the page's replay to the move that the fragment names, and unfolds it for that. */
function seekReplay() {
  document.querySelector(".replay")?.dispatchEvent(new Event("seek"));
  const fold = document.querySelector(".has-replay");
  if (fold && currentPlace().move) {
    fold.open = true;
    requestAnimationFrame(() => fold.scrollIntoView());
  }
}

// The arrow keys step the page's episode, unless something else has a use for them.
addEventListener("keydown", (event) => {
  const step = { ArrowLeft: "first", ArrowRight: "last" }[event.key];
  const isTaken = event.defaultPrevented || event.altKey || event.metaKey || event.shiftKey;
  if (step && !isTaken && !event.target.matches("input, pre")) {
    document.querySelector(`.replay > .controls > button:${step}-of-type`)?.click();
  }
});
