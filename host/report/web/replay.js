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

function drawReplay({ transcript, turns }, level) {
  const last = turns.length - 1;
  const heading = html("p", { class: "turn", "aria-live": "polite" });
  const seen = html("pre", { class: "seen", tabindex: 0 });
  const details = html("div", { class: "blocks" });
  const slider = html("input", {
    type: "range",
    max: last,
    value: 0,
    "aria-label": "Turn",
    input: () => show(slider.valueAsNumber),
  });

  function show(wanted) {
    const index = Math.max(0, Math.min(last, wanted));
    const { action } = transcript[index];
    slider.value = index;
    [back.ariaDisabled, forth.ariaDisabled] = [index === 0, index === last];
    heading.replaceChildren();
    fill(heading, {}, [turns[index].title, action != null && html("code", {}, action)]);
    seen.textContent = visible(observationAt(transcript, index).trimEnd());
    details.replaceChildren(...drawBlocks(turns[index].blocks, level));
    // Games put the position last.
    requestAnimationFrame(() => seen.scrollTo(0, seen.scrollHeight));
  }

  const back = button("← Back", () => show(slider.valueAsNumber - 1));
  const forth = button("Forward →", () => show(slider.valueAsNumber + 1));
  show(0);
  const controls = html("div", { class: "controls" }, back, slider, forth);
  return html("div", { class: "replay" }, controls, heading, seen, details);
}

// The arrow keys step the page's episode, unless something else has a use for them.
addEventListener("keydown", (event) => {
  const step = { ArrowLeft: "first", ArrowRight: "last" }[event.key];
  const isTaken = event.defaultPrevented || event.altKey || event.metaKey || event.shiftKey;
  if (step && !isTaken && !event.target.matches("input, pre")) {
    document.querySelector(`.replay > .controls > button:${step}-of-type`)?.click();
  }
});
