"""A Bash call: any text can be read, and quoted words come back as a shell would split them."""

import os
import shlex

from learner import paths
from learner.session import command_line

SEEDS = (
    "cd ~/a && sed -i 's/a/b/' \"x y.py\" 2>&1 | tee b.py # c\n",
    "cat > a.py <<-'EOF'\nx\nEOF\nenv A=1 git commit -m a\\ b <<< c; (pushd b)",
)
WORDS = ("cd ", "cd ~", "<<", "<<<", "2>&", "\\\n", "'", '"', "&&", "sed -i ", "a.py", "$(")


def check(data):
    text = data.decode(errors="replace")
    command_line.may_write(text)
    command_line.only_edits(text)
    for words in command_line.simple_commands(text):
        assert len(command_line.program_of(words)) <= len(words)
        assert command_line.simple_commands(shlex.join(words)) == [words]
    # With a star, this would list the folders of the machine.
    for path in command_line.named_paths(text.replace("*", ""), paths.claude_dir()):
        assert os.path.isabs(path) and "\0" not in path

    plain = text.translate(dict.fromkeys(map(ord, ";&|()<>#\r\n\\")))
    try:
        expected = shlex.split(plain)
    except ValueError:
        return
    assert command_line.simple_commands(plain) == ([expected] if expected else [])
