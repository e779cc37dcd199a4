import pytest
from hypothesis import given
from hypothesis import strategies as st

from learner.cuts import marker
from learner.git.repository import require
from learner.git.worktree import Worktree
from learner.syntax.comments import _KINDS


@pytest.mark.parametrize("comment", _KINDS, ids=lambda comment: comment.leader)
def test_every_comment_that_a_cut_can_write_is_found(comment):
    assert marker.in_bytes(f"x\n  {comment.around('LEARNER-TODO: hint')}\n".encode(), "file")


@pytest.mark.parametrize(
    "encoding", ["utf-8-sig", "latin-1", "utf-16", "utf-16-be", "utf-16-le", "utf-32", "shift_jis"]
)
def test_any_encoding(sandbox, encoding):
    repo = sandbox.repo()
    repo.write("a.vb", "' LEARNER-TODO\r\n".encode(encoding))
    assert marker.in_file(Worktree(require(str(repo.root))), "a.vb")


@pytest.mark.parametrize(
    ("path", "text", "is_hole"),
    [
        ("a.js", "//LEARNER-TODO", True),
        ("a.js", "`// LEARNER-TODO`", True),
        ("a.py", 'WORD = "LEARNER-TODO"', False),
        ("a.py", '    "LEARNER-TODO",', False),
        ("a.py", "# about the LEARNER-TODO word", False),
        ("a.py", "#\nLEARNER-TODO", False),
        ("a.md", "Write `// LEARNER-TODO` there.", False),
        ("A.MD", "Write ``a ` // LEARNER-TODO`` there.", False),
        ("a.md", "`one` // LEARNER-TODO `two`", True),
        ("a.md", "An odd ` then // LEARNER-TODO", True),
        ("a.md", "```js\n`${x} // LEARNER-TODO`\n```", True),
        ("a.md", "- ~~~\n  `// LEARNER-TODO`\n  ~~~", True),
        ("a.md", "````\n```\n`// LEARNER-TODO`\n````", True),
        ("a.md", "```\r\ncode\r\n```\r\n`// LEARNER-TODO`", False),
        ("a.md", "```x``` and\n`// LEARNER-TODO`", False),
    ],
)
def test_what_counts_as_a_hole(path, text, is_hole):
    assert marker.in_bytes(text.encode(), path) is is_hole


PIECES = ["LEARNER-TODO", "LEARNER-", "//", " ", "\n", "`", "```", "x" * 600, "'", "\r\n"]


@given(st.lists(st.sampled_from(PIECES)), st.integers(4, 700), st.sampled_from(["a.c", "a.md"]))
def test_the_size_of_the_chunks_changes_nothing(pieces, size, path):
    data = "".join(pieces).encode()
    chunks = [data[start : start + size] for start in range(0, len(data), size)]
    assert marker.in_chunks(chunks, path) == marker.in_bytes(data, path)
