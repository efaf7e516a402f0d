"""Cutting what a process prints into lines, none of which may pass the limit of a reply."""


class ReplyLines:
    def __init__(self, most_bytes: int) -> None:
        self._most_bytes = most_bytes
        self.whole: list[bytes] = []
        """The lines that have yet to be taken. Blank ones are left out."""
        self.unfinished = bytearray()

    @property
    def next_is_too_large(self) -> bool:
        return not self.whole and len(self.unfinished) > self._most_bytes

    def add(self, block: bytes) -> None:
        size = len(self.unfinished) + len(block)
        *lines, rest = block.split(b"\n")
        if lines:
            lines[0] = bytes(self.unfinished + lines[0])
            self.unfinished.clear()
        for index, line in enumerate(lines) if size > self._most_bytes else ():
            if len(line) > self._most_bytes:  # The replies before it still count.
                lines, rest = lines[:index], line
                break
        self.unfinished += rest
        self.whole += filter(bytes.strip, lines)

    def take(self, most: int) -> list[bytes]:
        taken, self.whole = self.whole[:most], self.whole[most:]
        return taken
