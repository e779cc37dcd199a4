"""Settings of the shell edition that no longer do anything are left in place, and named once."""

from learner import files, paths, textfile


def not_yet_reported(names: list[str]) -> list[str]:
    path = paths.data_file("retired-keys")
    reported = (textfile.read_text(path) or "").split()
    fresh = [name for name in dict.fromkeys(names) if name not in reported]
    for name in fresh:
        files.append_line(path, name.encode(), durable=False)
    return fresh
