"""Serves the adapter on the loopback port that its first argument gives."""

import json
import sys
import traceback
from http.server import BaseHTTPRequestHandler, HTTPServer

from adapter import double


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        asked = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        try:
            status, body = 200, json.dumps(double(asked))
        except ValueError:
            status, body = 400, traceback.format_exc() if self.path == "/traceback" else "no"
        except KeyError:
            status, body = 500, "lost"
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())

    def log_message(self, *arguments):
        pass


HTTPServer(("127.0.0.1", int(sys.argv[1])), Handler).serve_forever()
