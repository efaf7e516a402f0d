"""Real git repositories and a real HTTP server on loopback, for suites to come from."""

import contextlib
import hashlib
import http.server
import io
import json
import os
import subprocess
import tarfile
import threading
import zipfile

_GIT_VARIABLES = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **{f"GIT_{who}_NAME": "test" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_EMAIL": "test@example.org" for who in ("AUTHOR", "COMMITTER")},
}


def doubling(*numbers, **named):
    """A native suite in which each vector expects twice its input."""
    pairs = [*((f"n{number}", number) for number in numbers), *named.items()]
    vectors = [{"id": name, "input": n, "expected": {"output": 2 * n}} for name, n in pairs]
    return json.dumps({"format": "vecrun/1", "vectors": vectors})


class Link(str):
    """As the content of a file, the target of a symbolic link."""


class Repository:
    def __init__(self, path):
        self.path, self.address = path, path.as_uri()
        path.mkdir(parents=True)
        self.git("init", "--quiet", "--initial-branch=main")
        self.git("config", "uploadpack.allowFilter", "true")

    def git(self, *words):
        done = subprocess.run(
            ["git", *words], cwd=self.path, env=os.environ | _GIT_VARIABLES, capture_output=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.decode().strip()

    def commit(self, files):
        """None removes a file. Returns the commit's id."""
        for name, content in files.items():
            file = self.path / name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.unlink(missing_ok=True)
            if isinstance(content, Link):
                file.symlink_to(content)
            elif content is not None:
                file.write_bytes(content if isinstance(content, bytes) else content.encode())
        self.git("add", "--all")
        self.git("commit", "--quiet", "--allow-empty", "--message=change")
        return self.git("rev-parse", "HEAD")


def git_settings(*settings):
    """Variables that give git these keys and values, as a user's own config would."""
    variables = {"GIT_CONFIG_COUNT": str(len(settings))}
    for number, (key, value) in enumerate(settings):
        variables |= {f"GIT_CONFIG_KEY_{number}": key, f"GIT_CONFIG_VALUE_{number}": value}
    return variables


def zip_of(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            info = zipfile.ZipInfo(name)
            info.external_attr = (0o120777 if isinstance(content, Link) else 0o100644) << 16
            archive.writestr(info, str(content), zipfile.ZIP_DEFLATED)
    return data.getvalue()


def tar_of(files):
    """A content that is a TarInfo is added as it is, under the file's name."""
    data = io.BytesIO()
    with tarfile.open(fileobj=data, mode="w:gz") as archive:
        for name, content in files.items():
            info = content if isinstance(content, tarfile.TarInfo) else tarfile.TarInfo()
            info.name, body = name, None
            if isinstance(content, Link):
                info.type, info.linkname = tarfile.SYMTYPE, content
            elif isinstance(content, str):
                info.size, body = len(content.encode()), io.BytesIO(content.encode())
            archive.addfile(info, body)
    return data.getvalue()


class Server(http.server.ThreadingHTTPServer):
    """`files` has, by path, the bytes to send or a function that answers by itself."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.files, self.requests = {}, []
        self.address = f"http://127.0.0.1:{self.server_port}"

    def offer(self, name, data):
        """Returns the keys of a source for it."""
        self.files[f"/{name}"] = data
        return f'url = "{self.address}/{name}", sha256 = "{hashlib.sha256(data).hexdigest()}"'


class _Handler(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers.get("Authorization")))
        found = self.server.files.get(self.path.partition("?")[0])
        if found is None:
            self.send_error(404)
        elif callable(found):
            found(self)
        else:
            self.start(len(found))
            self.wfile.write(found)

    def start(self, size):
        self.send_response(200)
        self.send_header("Content-Length", str(size))
        self.end_headers()

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def serving():
    with Server() as server:
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()
