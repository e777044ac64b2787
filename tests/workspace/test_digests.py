import pytest

from surehand.workspace import digests
from surehand.workspace.snapshot import disk_stamp


def in_a_new_process(file, reads):
    def read():
        reads.append(file.read_bytes())
        return reads[-1]

    kept = digests.Digests(str(file.parent))
    found = kept.of(file.name, disk_stamp(str(file)), read)
    kept.save()
    return found


@pytest.mark.parametrize(("seconds", "expected"), [(-60, [b"one", b"three"]), (60, None)])
def test_a_file_is_read_again_if_it_has_changed_or_is_too_young_to_tell(
    tmp_path, monkeypatch, seconds, expected
):
    monkeypatch.setattr(digests, "SETTLED_SECONDS", seconds)
    file, reads, found = tmp_path / "a.py", [], []

    for content in (b"one", b"three"):
        file.write_bytes(content)
        found += [in_a_new_process(file, reads), in_a_new_process(file, reads)]

    assert found == [b"one", b"one", b"three", b"three"]
    assert reads == (expected or found)
