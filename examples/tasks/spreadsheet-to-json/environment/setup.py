from pathlib import Path

ROWS = [
    "name;postcode;balance",
    "Mühle Süd;01067;1.204,35",
    '"Heu; Stroh & Co";80331;19,99',
    ";;",
    '"Sattlerei ""Zaum""";04109;',
    "Hufe Nord;20095;-0,29",
    "Weide West;50667;2.000",
]
Path("suppliers.csv").write_text("\r\n".join(ROWS) + "\r\n", encoding="utf-8-sig")
