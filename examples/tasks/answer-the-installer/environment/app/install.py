import sys
import zlib
from pathlib import Path


def ask(question: str, default: str) -> str:
    """Without a terminal, nobody is there to answer."""
    return (input(f"{question} [{default}] ") if sys.stdin.isatty() else "") or default


site = ask("Site name?", "demo")
port = int(ask("Port?", "8000"))
reports = ask("Send usage reports?", "y").lower().startswith("y")
if ask("Write the settings?", "yes") == "yes":
    settings = f"site = {site}\nport = {port}\nreports = {reports}\n"
    signature = f"signature = {zlib.crc32(settings.encode()):08x}\n"
    Path(__file__).with_name("settings.ini").write_text(settings + signature)
print("Installation complete.")
