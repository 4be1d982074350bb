import gzip
from pathlib import Path

BUNDLE = Path("/app/bundle")
EXPECTED = {
    ".env": b"TOKEN=[redacted]\r\nSTOCK=stk_0123456789abcdef\r\n",
    "app.log": b"swap [redacted] for [redacted]\nbuild tk_00112233aabbccdd99\n",
    "old logs/app.log.1.gz": b'login "[redacted]" ok\n',
}
names = sorted(str(path.relative_to(BUNDLE)) for path in BUNDLE.rglob("*") if path.is_file())
assert names == sorted(EXPECTED), f"the bundle holds {names}"
for name, expected in EXPECTED.items():
    found = (BUNDLE / name).read_bytes()
    found = gzip.decompress(found) if name.endswith(".gz") else found
    assert found == expected, f"{name} holds {found!r}"
