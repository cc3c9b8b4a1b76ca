import bz2
import gzip

import pytest

from anchorkit import InputError
from anchorkit.text.lines import MAX_LINE_BYTES, read_lines


@pytest.mark.parametrize(
    ("suffix", "pack"), [("", bytes), (".gz", gzip.compress), (".bz2", bz2.compress)]
)
def test_only_a_newline_ends_a_line(tmp_path, suffix, pack):
    path = tmp_path / f"text{suffix}"
    path.write_bytes(pack("\ufeffe\u0301te\u0301\r\n\na\u2028b\rc\x85d".encode()))
    assert list(read_lines(path)) == ["été", "", "a\u2028b\rc\x85d"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.txt", "ok\nété\n".encode("cp1252"), "a.txt:2: this isn't UTF-8"),
        ("a.txt", "plain\n".encode("utf-16-le"), "a.txt:1: this isn't UTF-8"),
        ("a.gz", gzip.compress(b"line\n" * 99)[:-12], "a.gz: can't read it"),
        ("a.gz", b"not compressed", "a.gz: can't read it"),
        ("a.txt", b"x" * (MAX_LINE_BYTES + 1), "a.txt:1: the line is longer"),
    ],
    ids=["cp1252", "utf-16", "cut-off", "not-gzip", "long"],
)
def test_bad_files_are_named(tmp_path, name, content, message):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=message):
        list(read_lines(tmp_path / name))


def test_a_missing_file_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent: can't read it \(No such file"):
        list(read_lines(tmp_path / "absent"))
