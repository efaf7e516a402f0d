"""A virtual environment of a user's, apart from the one that holds vecrun."""

import venv

BROKEN_LIBRARY = "def dumps(value): return b'broken'\n"
CANONICAL = [{"id": "sorted", "input": {"b": 1, "a": 2}, "expected": {"output": '{"a":2,"b":1}'}}]
"""RFC 8785, section 3.2.3: members are sorted by name."""
CANONICALISING = "import rfc8785\ndef f(value): return rfc8785.dumps(value).decode()\n"


class Environment:
    def __init__(self, folder):
        venv.create(folder, symlinks=True)
        self.folder, self.python = folder, folder / "bin/python"
        [self.packages] = folder.glob("lib/*/site-packages")

    def install(self, name, version, source):
        """Write the files by which Python and pip know an installed package."""
        about = self.packages / f"{name}-{version}.dist-info"
        about.mkdir()
        (self.packages / f"{name}.py").write_text(source)
        (about / "METADATA").write_text(
            f"Metadata-Version: 2.1\nName: {name}\nVersion: {version}\n"
        )
        (about / "RECORD").write_text(f"{name}.py,,\n{about.name}/METADATA,,\n")

    def files(self):
        return {
            f: f.read_bytes()
            for f in self.packages.rglob("*")
            if f.suffix != ".pyc" and f.is_file()
        }
