import json
from urllib.request import urlopen

with urlopen("http://127.0.0.1:8321/status", timeout=20) as response:
    status = json.load(response)
assert status == {"site": "north-barn"}, f"/status answered {status}"
