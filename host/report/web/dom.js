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
function fragment(address) {
  return `#${new URLSearchParams({ "": address }).toString().slice(1).replaceAll("%2F", "/")}`;
}

function currentAddress() {
  return new URLSearchParams(`=${location.hash.slice(1)}`).get("");
}

function link(address, ...children) {
  return html("a", { href: fragment(address) }, children);
}

function button(text, click) {
  return html("button", { type: "button", click }, text);
}
