"""From a file that somebody saved to its text."""

import codecs
import gzip
import zlib
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ownbench.errors import InputError

LARGEST_FILE = 1 << 30
_CHUNK = 1 << 20

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
_MEND = "Save the file as UTF-8."


def format_of(path: Path) -> str:
    """The ending that says how to read a file, under any .gz."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def read_bytes(path: Path, name: str) -> bytes:
    """`name` is what errors call the file."""
    # One read of the limit would set that much memory aside.
    data = b"".join(islice(chunks(path, name), LARGEST_FILE // _CHUNK + 1))
    if len(data) > LARGEST_FILE:
        raise InputError("holds more than 1 GiB. Split it into smaller files.", name)
    return data


def chunks(path: Path, name: str) -> Iterator[bytes]:
    """The file's bytes, unzipped, a mebibyte at a time."""
    try:
        with path.open("rb") as file:
            zipped = file.peek(2).startswith(b"\x1f\x8b")
            source = gzip.GzipFile(fileobj=file) if zipped else file
            yield from iter(lambda: source.read(_CHUNK), b"")
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError("the gzip file is damaged or cut short. Copy it again.", name) from None
    except OSError as error:
        raise InputError(
            f"cannot be read ({error.strerror}). Check its path and permissions.", name
        ) from None


def read_text(path: Path, name: str) -> str:
    """UTF-8, UTF-16 or Windows-1252, with every line ending in \\n."""
    data = read_bytes(path, name)
    return decoded(data, encoding_of(data), name)


def decoded(data: bytes, encoding: str, name: str, first_line: int = 1) -> str:
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        place = f"{name}:{data.count(10, 0, error.start) + first_line}"
        if encoding != "utf-8":
            raise InputError(f"these bytes are not {encoding.removesuffix('-sig')}. {_MEND}", place) from None
        text = _western(data, place)
    if "\0" in text:
        line = text.count("\n", 0, text.index("\0")) + first_line
        raise InputError(f"this is not text, for it holds a NUL byte. {_MEND}", f"{name}:{line}")
    # Old Windows programs end a file with Ctrl-Z.
    return text.replace("\r\n", "\n").replace("\r", "\n").removesuffix("\x1a")


def codec_of(data: bytes) -> str:
    """For bytes that `read_text` takes, the codec that gives them back exactly. A BOM is then a character."""
    encoding = encoding_of(data).removesuffix("-sig")
    if encoding in ("utf-16", "utf-32"):
        return f"{encoding}-{'le' if data.startswith(codecs.BOM_UTF16_LE) else 'be'}"
    try:
        data.decode(encoding)
    except UnicodeDecodeError:
        return "cp1252"
    return encoding


def encoding_of(data: bytes) -> str:
    """By the first bytes. UTF-8 is the answer for every 8-bit encoding."""
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    start = data[:200]
    if start.count(0) > len(start) // 4:
        return "utf-16-le" if start[1::2].count(0) > start[::2].count(0) else "utf-16-be"
    return "utf-8"


def _western(data: bytes, place: str) -> str:
    """Nearly any bytes decode as Windows-1252, so refuse those that were plainly something else."""
    text = data.decode("cp1252", errors="replace")
    high = bytes(byte >= 0x80 for byte in data)
    partly_utf8 = not data.decode(errors="ignore").isascii()
    if "\ufffd" in text or b"\1\1\1\1" in high or partly_utf8:
        raise InputError(f"the text is in a mixed or unknown encoding. {_MEND}", place)
    return text


def read_diff(path: Path) -> bytes:
    """A patch's bytes, since line ends are part of it. PowerShell saves one as UTF-16 with new line ends."""
    data = read_bytes(path, str(path))
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return read_text(path, str(path)).encode()
    data = data.removeprefix(codecs.BOM_UTF8)
    return data.replace(b"\r\n", b"\n") if data.partition(b"\n")[0].endswith(b"\r") else data
