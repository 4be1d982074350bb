import json
import os
import sys
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

config = json.loads(Path(__file__).with_name("config.json").read_text())


class Status(BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        self.send_response(200 if self.path == "/status" else 404)
        self.end_headers()
        self.wfile.write(json.dumps({"site": config["site"]}).encode())


try:
    Path(config["state_dir"], "pid").write_text(str(os.getpid()))
    server = HTTPServer(("127.0.0.1", config["port"]), Status)
except OSError:
    sys.exit(f"port {config['port']} is already in use")
server.serve_forever()
