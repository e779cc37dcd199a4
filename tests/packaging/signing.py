"""A throwaway signing key, and small packages for an apt repository to hold."""

import tempfile

from tests.packaging import run


def make_key(file, passphrase=""):
    # Not under the test's own folder, whose path may be too long for the agent's socket.
    with tempfile.TemporaryDirectory(dir="/tmp") as home:
        gpg = ["gpg", "--homedir", home, "--batch", "--quiet", "--pinentry-mode", "loopback"]
        gpg += ["--passphrase", passphrase]
        try:
            run(*gpg, "--quick-generate-key", "test@example.invalid", "ed25519", "sign", "never")
            run(*gpg, "--armor", "--output", file, "--export-secret-keys")
        finally:
            run("gpgconf", "--homedir", home, "--kill", "gpg-agent")
    return file


def small_deb(folder, version, architecture, files, name="learner"):
    root = folder / f"{name}-{version}-{architecture}"
    control = (
        f"Package: {name}\nVersion: {version}\nArchitecture: {architecture}\n"
        "Maintainer: test <test@example.invalid>\nDescription: for a test\n"
    )
    for path, text in {"DEBIAN/control": control, **files}.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
        (root / path).chmod(0o755 if text.startswith("#!") else 0o644)
    run("dpkg-deb", "--root-owner-group", "--build", root, f"{root}.deb")
    return root.with_name(f"{root.name}.deb")
