// Shows the page that the fragment names.

const main = document.querySelector("main");
/** So that going back finds a table sorted and scrolled as it was left. */
const visited = new Map();
const VISITS_KEPT = 20;
let shown = null;

function missingPage(address) {
  const cause = contents.leftOut ? "It may be one that did not fit in --max-size. " : "";
  return {
    title: address,
    verdict: { tone: "open", text: "This file has no such page." },
    blocks: [{ type: "note", text: `${cause}Try: roundpen show RUN ${address}` }],
  };
}

function drawTrail(address, { title, under, previous, next }) {
  const here = html("span", { "aria-current": "page" }, address ? title : contents.name);
  const steps = [address && link("", contents.name), under && link(under.link, under.text), here];
  const neighbours = [previous && link(previous, "← Previous"), next && link(next, "Next →")];
  const list = steps.filter(Boolean).map((step) => html("li", {}, step));
  return [html("b", {}, "Roundpen"), html("ol", {}, list), html("span", {}, neighbours)];
}

function drawPage(address, { title, subtitle, verdict, explanation, blocks }) {
  const gap = `${contents.leftOut.toLocaleString("en")} pages did not fit in this file.`;
  const small = explanation && html("small", {}, explanation);
  return html(
    "article",
    { "data-address": address },
    html("header", {}, html("h1", { tabindex: -1 }, title), subtitle && html("p", {}, subtitle)),
    html("p", { class: `verdict ${verdict.tone}` }, verdict.text, small),
    html("div", { class: "blocks" }, drawBlocks(blocks, 2)),
    !address && contents.leftOut > 0 && html("p", { class: "note gap" }, gap),
  );
}

async function visit(address) {
  const page = places.has(address) ? await readPage(address) : missingPage(address);
  const title = visible(`${page.title} · ${contents.name}`);
  return { title, trail: drawTrail(address, page), article: drawPage(address, page), top: 0 };
}

async function navigate() {
  const asked = currentPlace().address;
  const address = resolve(asked) ?? asked;
  const page = visited.get(address) ?? (await visit(address));
  if (asked !== currentPlace().address) return;
  visited.delete(address);
  visited.set(address, page);
  if (visited.size > VISITS_KEPT) visited.delete([...visited.keys()].find((it) => it !== ""));
  document.title = page.title;
  document.getElementById("trail").replaceChildren(...page.trail);
  main.replaceChildren(page.article);
  if (shown) main.querySelector("h1").focus({ preventScroll: true });
  shown = page;
  scrollTo(0, page.top);
  seekReplay();
}

history.scrollRestoration = "manual";
addEventListener("hashchange", () => {
  if (shown) shown.top = scrollY;
  navigate();
});
await navigate();
