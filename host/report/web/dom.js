// The only way in which anything gets into the document: as elements, and as text.

const UNSEEN = /[^\P{Cc}\n\t]|\p{Bidi_Control}/gu;

/** Spells out the characters that would be invisible, or would reorder their neighbours. */
function visible(text) {
  return text.replace(UNSEEN, (found) => `\\u{${found.codePointAt(0).toString(16)}}`);
}

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") element.addEventListener(name, value);
    else if (value != null) element.setAttribute(name, value);
  }
  for (const child of children.flat(3)) {
    if (child) element.append(typeof child === "string" ? visible(child) : child);
  }
  return element;
}

/** A function among the attributes listens to the event of that name. */
function html(tag, attributes = {}, ...children) {
  return fill(document.createElement(tag), attributes, children);
}

function svg(tag, attributes = {}, ...children) {
  return fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
}

/** An address only ever becomes a fragment, so no link can lead out of the file. */
function fragment(address, move) {
  const fields = new URLSearchParams({ "": address, ...(move && { move }) });
  return `#${fields.toString().slice(1).replaceAll("%2F", "/")}`;
}

/** `move` counts from 1, and is 0 if the fragment names none. */
function currentPlace() {
  const fields = new URLSearchParams(`=${location.hash.slice(1)}`);
  return { address: fields.get(""), move: Number.parseInt(fields.get("move"), 10) || 0 };
}

function link(address, text, move) {
  const absent = places.has(address) ? {} : { class: "absent", title: "Not in this file" };
  return html("a", { href: fragment(address, move), ...absent }, text);
}

function button(text, click) {
  return html("button", { type: "button", click }, text);
}
