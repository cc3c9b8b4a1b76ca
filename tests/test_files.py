import pytest

from anchorkit.files import write_bytes
from anchorkit.text.lines import read_lines


@pytest.mark.parametrize(("suffix", "start"), [("", b"un"), (".gz", b"\x1f\x8b"), (".bz2", b"BZ")])
def test_a_file_is_compressed_as_its_name_says(tmp_path, monkeypatch, suffix, start):
    monkeypatch.delattr("fileinput.hook_compressed")  # Broken in Debian 12's Python, among others.
    write_bytes(path := tmp_path / f"text{suffix}", b"un chat\n")
    assert path.read_bytes().startswith(start) and list(read_lines(path)) == ["un chat"]
