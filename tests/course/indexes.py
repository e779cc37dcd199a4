"""What a sealed run needs to reach the package indexes and the environment managers."""

from tests.support import OUTER_ENV, ROOT

MANAGERS = ROOT / ".tools/managers"
_NETWORK_ENDINGS = ("_PROXY", "_CA_BUNDLE", "_INDEX", "_INDEX_URL", "_CERT")


def index_env(sandbox, cache):
    assert MANAGERS.is_dir(), "run scripts/setup-managers"
    network = {
        name: value
        for name, value in OUTER_ENV.items()
        if name.startswith("SSL_CERT_") or name.upper().endswith(_NETWORK_ENDINGS)
    }
    if bundle := network.get("SSL_CERT_FILE"):
        # Or else micromamba trusts only the certificates that conda-forge packs with it.
        network["MAMBA_SSL_VERIFY"] = bundle
    caches = {
        name: str(cache / name.lower())
        for name in ("UV_CACHE_DIR", "PIP_CACHE_DIR", "POETRY_CACHE_DIR", "CONDA_PKGS_DIRS")
    }
    return network | caches | {"PATH": f"{MANAGERS}:{sandbox.env['PATH']}"}
