import json
from pathlib import Path

EXPECTED = [
    ("Mühle Süd", "01067", 120435),
    ("Heu; Stroh & Co", "80331", 1999),
    ('Sattlerei "Zaum"', "04109", None),
    ("Hufe Nord", "20095", -29),
    ("Weide West", "50667", 200000),
]
found = json.loads(Path("/app/suppliers.json").read_bytes(), parse_float=str)
assert len(found) == len(EXPECTED), f"there are {len(found)} suppliers"
for supplier, values in zip(found, EXPECTED, strict=True):
    expected = dict(zip(["name", "postcode", "balance_cents"], values, strict=True))
    assert supplier == expected, f"expected {expected}, got {supplier}"
