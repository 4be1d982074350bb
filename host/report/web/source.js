// A file, with buttons that copy and save it as the run has it.

const NOTICE_MILLISECONDS = 2000;

async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // A report that is served over plain HTTP has no `navigator.clipboard`.
    const supply = (event) => {
      event.clipboardData.setData("text/plain", text);
      event.preventDefault();
    };
    document.addEventListener("copy", supply);
    const isCopied = document.execCommand("copy");
    document.removeEventListener("copy", supply);
    return isCopied;
  }
}

function saveText(text, file) {
  const href = URL.createObjectURL(new Blob([text], { type: "application/octet-stream" }));
  html("a", { href, download: file }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

function drawSource({ title, file, text }) {
  const copy = button("Copy", async () => {
    copy.textContent = (await copyText(text)) ? "Copied" : "Not copied";
    setTimeout(() => copy.replaceChildren("Copy"), NOTICE_MILLISECONDS);
  });
  copy.ariaLive = "polite";
  const save = button("Save", () => saveText(text, file));
  save.title = `Save as ${file}`;
  const code = () => drawQuote({ syntax: "code", text: text.replaceAll("\r\n", "\n").trimEnd() });
  const fold = drawFold(title, () => html("div", { class: "blocks" }, code()));
  return html("div", { class: "source" }, html("div", { class: "actions" }, copy, save), fold);
}
