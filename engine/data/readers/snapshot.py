"""A file's bytes as they were when it was opened, so that saving it again changes no work in hand."""

from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path

from engine.data.readers import rows
from engine.data.readers.rows import refusal
from engine.messages import SetupError, quoted

# The path of a table that is no file on this machine starts with this.
EMBEDDED = "embedded:"


@dataclass(frozen=True)
class Snapshot:
    """Equal if their bytes are. `path` is what the setup calls the file."""

    path: str = field(compare=False)
    content: bytes = field(compare=False, repr=False)
    digest: str

    @classmethod
    def of_bytes(cls, path: str, content: bytes) -> "Snapshot":
        if len(content) > rows.MAX_BYTES:
            raise _too_large()
        return cls(path, content, sha256(content).hexdigest())

    @classmethod
    def of_file(cls, path: str) -> "Snapshot":
        """Raises SetupError."""
        if not path:
            raise refusal("give the path of a table, or an example such as example:iris.")
        try:
            file = Path(path).expanduser()
            size = file.stat().st_size
            if not file.is_file():
                raise refusal(f"{quoted(path)} is not a file.")
            if size > rows.MAX_BYTES:
                raise _too_large()
            return cls.of_bytes(path, file.read_bytes())
        except (OSError, RuntimeError, ValueError) as error:
            cause = getattr(error, "strerror", None) or str(error)
            raise refusal(f"cannot read {path}: {cause.lower()}.") from None

    def is_on_disk(self) -> bool:
        """Whether the file at `path` still holds these bytes."""
        try:
            return Snapshot.of_file(self.path) == self
        except SetupError:
            return False


def _too_large() -> Exception:
    return refusal(f"the file is larger than the limit of {rows.MAX_BYTES // 10**6} MB.")
