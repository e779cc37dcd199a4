"""The commands that a misled model may run unasked, and those that only the person decides."""

# These run no project code, and write only inside the repository and Learner's data folder.
ALLOWED = {
    "quiz": (),
    "status": (),
    "check": (),
    "ready": (),
    "fill": ("cut", "list", "hint", "keep", "diff", "restore"),
    "coach": ("review", "record"),
    "pilot": ("submit",),
    "course": (
        *("init", "scaffold", "student", "insert", "reconcile", "status"),
        *("next", "tick", "map", "html", "serve", "drift"),
    ),
}

# An ask rule beats any allow rule, however broad.
ASKED = {
    "sync": ("push", "pull", "use"),
    "pilot": ("on", "forget"),
    "coach": ("off", "delegate"),
    "config": (),
    "on": (),
    "scan": (),
    "install": (),
    "uninstall": (),
}
