import time
from pathlib import Path

HERE = Path(__file__).parent
lock, part = HERE / ".export.lock", HERE / "export.part"

while lock.exists():
    time.sleep(1)
lock.touch()
with part.open("a") as out:
    for number, record in enumerate((HERE / "records.txt").read_text().splitlines(), 1):
        print(number, record.upper(), file=out)
part.rename(HERE / "export.txt")
lock.unlink()
print("done")
