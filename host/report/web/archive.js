// Unpacks pages on demand. src/html/archive.rs writes the parts.

const parts = document.querySelectorAll('script[type="application/gzip"]');

function unpack(number) {
  const text = atob(parts[number].textContent);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"));
  return new Response(stream).text();
}

const contents = JSON.parse(await unpack(0));

/** Null if the file does not have it. */
async function readPage(address) {
  const part = contents.index.findIndex((addresses) => addresses.includes(address));
  if (part < 0) return null;
  const pieces = (await unpack(part + 1)).split("\n");
  const distances = JSON.parse(pieces.at(-1))[contents.index[part].indexOf(address)];
  let number = 0;
  const own = distances.map((distance) => {
    number += distance;
    return pieces[number];
  });
  return JSON.parse(own.join("\\n"));
}
