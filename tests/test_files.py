import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from learner import files, process, textfile
from learner.errors import LearnerError


def test_a_write_keeps_the_mode_and_the_link(tmp_path):
    (tmp_path / "real").write_text("old")
    (tmp_path / "real").chmod(0o751)
    (tmp_path / "link").symlink_to("real")
    files.write(str(tmp_path / "link"), b"new")
    assert (tmp_path / "link").is_symlink()
    assert (tmp_path / "real").read_text() == "new"
    assert (tmp_path / "real").stat().st_mode & 0o777 == 0o751


def test_a_private_file_and_its_new_folder_are_the_users_alone(tmp_path):
    files.write(str(tmp_path / "new/file"), b"", private=True)
    assert [(tmp_path / name).stat().st_mode & 0o777 for name in ("new", "new/file")] == [
        0o700,
        0o600,
    ]


def test_a_line_after_a_torn_one_starts_afresh(tmp_path):
    (tmp_path / "log").write_bytes(b'{"a":1}\n{"to')
    files.append_line(str(tmp_path / "log"), b'{"b":2}')
    assert textfile.objects_in((tmp_path / "log").read_bytes()) == [{"a": 1}, {"b": 2}]


def test_removing_a_folder_follows_no_link(tmp_path):
    (tmp_path / "kept").mkdir()
    (tmp_path / "kept/file").touch()
    (tmp_path / "gone").mkdir()
    (tmp_path / "gone/link").symlink_to(tmp_path / "kept")
    files.remove(str(tmp_path / "gone"))
    assert (tmp_path / "kept/file").exists()
    assert not (tmp_path / "gone").exists()


def test_a_held_lock_is_a_clear_refusal(tmp_path):
    path = str(tmp_path / "lock")
    with files.Lock(path), pytest.raises(LearnerError, match="Let it finish"):
        files.Lock(path, wait=0.01).__enter__()


@given(st.binary().filter(lambda data: textfile.encoding_of(data)[1] == "utf-8"))
def test_any_bytes_survive_decoding_and_encoding(data):
    assert textfile.encode(textfile.decode(data), like=data) == data


@pytest.mark.parametrize("ending", ["exit 3", "sleep 60"])
def test_a_program_leaves_no_process_behind(ending):
    finished = process.run(["sh", "-c", f"sleep 60 & echo $!; {ending}"], timeout=2)
    assert finished.timed_out == (ending == "sleep 60")
    assert not finished.ok
    child = int(finished.output)
    assert any(process.birthmark(child) is None or os.system("sleep 0.1") for _ in range(100))


@pytest.mark.skipif(not hasattr(os, "setxattr"), reason="Python has them on Linux alone")
def test_a_write_keeps_extended_attributes(tmp_path):
    path = tmp_path / "tagged"
    path.write_text("old")
    os.setxattr(path, "user.tag", b"red")
    files.write(str(path), b"new")
    assert os.getxattr(path, "user.tag") == b"red"
