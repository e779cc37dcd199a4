# shellcheck shell=sh
# What scripts/install and a release's install.sh share: putting Learner on the PATH, and wiring it.

bin=${LEARNER_BIN_DIR:-$HOME/.local/bin}
case $bin in /*) ;; *) bin=$PWD/$bin ;; esac
# Where scripts/install puts the wheel, on a machine that cannot build the executable.
private=${XDG_DATA_HOME:-$HOME/.local/share}/learner/python

fail() {
    printf '%s\n' "$@" >&2
    exit 1
}

quoted() {
    printf "'%s'" "$(printf %s "$1" | sed "s/'/'\\\\''/g")"
}

refuse_to_replace_another_program() {
    [ -e "$bin/learner" ] || return 0
    # By its other name, a copy of ours is known even when it no longer starts.
    [ "$(readlink "$bin/learner-uninstall")" != learner ] || return 0
    "$bin/learner" --help 2>/dev/null </dev/null | grep -q 'Claude Code' ||
        fail "$bin/learner is another program, so nothing was installed." \
            "Move it away, or set LEARNER_BIN_DIR to another folder."
}

# Fails, with the installed copy untouched, unless the executable $1 starts on this machine.
place_executable() {
    mkdir -p "$bin" || return
    earlier=$(readlink "$bin/learner") || true
    if [ -L "$bin/learner" ] || ! cmp -s "$1" "$bin/learner"; then
        rm -f "$bin/.learner.new"
        if ! { cp "$1" "$bin/.learner.new" && chmod 755 "$bin/.learner.new" &&
            "$bin/.learner.new" --version >/dev/null </dev/null; }; then
            rm -f "$bin/.learner.new"
            return 1
        fi
        take_the_name || return
    fi
    link_other_names
    [ "$earlier" != "$private/bin/learner" ] || rm -rf "$private"
}

# A rename, because a hook may be running the old copy at this moment.
take_the_name() {
    mv -f "$bin/.learner.new" "$bin/learner"
}

link_other_names() {
    ln -sf learner "$bin/learner-install"
    ln -sf learner "$bin/learner-uninstall"
}

shell_profile() {
    case "${SHELL:-sh}:$(uname)" in
    *zsh:*) echo "${ZDOTDIR:-$HOME}/.zshrc" ;;
    *bash:Darwin)
        # A Mac's terminal starts a login shell, which reads only the first of these that exists.
        for name in .bash_profile .bash_login .profile; do
            [ -e "$HOME/$name" ] && break
        done
        echo "$HOME/$name"
        ;;
    *bash:*) echo "$HOME/.bashrc" ;;
    *fish:*) echo "${XDG_CONFIG_HOME:-$HOME/.config}/fish/conf.d/learner.fish" ;;
    *) echo "$HOME/.profile" ;;
    esac
}

add_to_profile() {
    line="export PATH=$(quoted "$bin"):\"\$PATH\" # Learner"
    profile=$(shell_profile)
    if grep -qsxF "$line" "$profile" ||
        { mkdir -p "$(dirname "$profile")" && printf '\n%s\n' "$line" >>"$profile"; }; then
        echo "$profile now puts $bin on your PATH: start Claude Code from a new terminal."
    else
        printf '%s\n' "Add this line to your shell's profile: $line"
    fi
}

# The arguments go to `learner install`.
wire_and_check() {
    found=$(command -v learner) || true
    PATH=$bin:$PATH
    "$bin/learner" install "$@"
    [ "$found" = "$bin/learner" ] || add_to_profile
    echo
    "$bin/learner" doctor
}
