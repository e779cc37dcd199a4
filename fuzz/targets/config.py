"""learner.json: reading never fails, and a change keeps the other keys or changes nothing."""

from learner import files, paths, textfile
from learner.config import edit, layers
from learner.errors import LearnerError

SEEDS = (
    '{"level": "J", "disabledPaths": ["~/a"], "mine": {"x": [1, 2.5]}, "blanksPerExercise": 2}',
    '\ufeff{\r\n "LEVEL": "senior", "questionStyles": "code,fill", "untrackGlobs": "*.md"}\r\n',
)
WORDS = ('"level":', '"enabled":', '"questionStyles":', "null", "[]", "{}", "\\ud83d", "\\u0000")


def check(data):
    path = paths.global_config()
    files.write(path, data, durable=False)
    layers.load(None)
    try:
        before = textfile.read_object(path)
        edit.set_global({"level": "E"})
    except LearnerError:
        assert files.read(path) == data
        return
    others = {key: value for key, value in before.items() if layers.canonical_name(key) != "level"}
    assert textfile.read_object(path) == others | {"level": "E"}
    assert layers.load(None).level == "E"
