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

/** For each address and alias: the page's own address, its part, and its place in the part. */
const places = new Map(
  contents.index.flatMap((pages, part) =>
    pages.flatMap((names, place) =>
      names.map((name) => [name, { address: names[0], part, place }]),
    ),
  ),
);

/** The page's own address, for any that `roundpen show` takes. Null if the file lacks the page. */
function resolve(address) {
  const respellings = (it) =>
    contents.starts
      .filter(([from]) => it.startsWith(from))
      .map(([from, to]) => to + it.slice(from.length));
  // The game's name and the noun may both need another spelling.
  const once = respellings(address);
  const found = [address, ...once, ...once.flatMap(respellings)].find((it) => places.has(it));
  return places.get(found)?.address ?? null;
}

async function readPage(address) {
  const { part, place } = places.get(address);
  const pieces = (await unpack(part + 1)).split("\n");
  const distances = JSON.parse(pieces.at(-1))[place];
  let number = 0;
  const own = distances.map((distance) => {
    number += distance;
    return pieces[number];
  });
  return JSON.parse(own.join("\\n"));
}
