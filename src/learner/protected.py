"""What Learner keeps out of in a repository: secrets, and the folders that hold orders.

Git and the agents take orders from those folders. An agent asks before it writes there, so a
command that it may run unasked never does.
"""

import os

from learner import paths

_NAMES = (".git", ".claude", ".codex", ".copilot", ".pi", ".agents")
_SECRET_ENDINGS = (".env", ".pem", ".key", ".p12", ".pfx", ".p8", ".ppk", ".jks", ".keystore")
_SECRET_STARTS = (".env.", "id_rsa", "id_dsa", "id_ecdsa", "id_ed25519")
_SECRET_NAMES = (".envrc", ".netrc", ".npmrc", ".pypirc", ".pgpass", ".git-credentials")


def is_secret(name: str) -> bool:
    name = name.lower()
    return (
        name.endswith(_SECRET_ENDINGS) or name.startswith(_SECRET_STARTS) or name in _SECRET_NAMES
    )


def folder_holding(root: str, real: str) -> str | None:
    """The protected folder that a real path below `root` is or lies in, if there is one."""
    # On macOS, `.GIT` is the same folder.
    for name in real[len(root) :].lower().split("/"):
        if name in _NAMES:
            return name
    for folder in (".github/hooks", ".github/copilot"):
        if f"/{folder}/" in real[len(root) :].lower() + "/":
            return folder
    claude_dir = os.path.realpath(paths.claude_dir())
    if claude_dir != root and paths.is_within(claude_dir, root):
        return claude_dir if paths.is_within(real.lower(), claude_dir.lower()) else None
    return None
