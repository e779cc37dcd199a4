# Builds and tries every target. For a tag, it also publishes. docs/releasing.md has the set-up.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  linux:
    name: ${{ matrix.target }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: linux-x86_64, runner: ubuntu-24.04 }
          - { target: linux-arm64, runner: ubuntu-24.04-arm }
    runs-on: ${{ matrix.runner }}
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: scripts/build --target ${{ matrix.target }} --python debian
      - run: scripts/smoke dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/learner

  # Tried on glibc 2.28, but not published until it has passed: see docs/releasing.md.
  linux-standalone:
    name: ${{ matrix.target }}, standalone Python
    continue-on-error: true
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: linux-x86_64, runner: ubuntu-24.04 }
          - { target: linux-arm64, runner: ubuntu-24.04-arm }
    runs-on: ${{ matrix.runner }}
    container: almalinux:8
    steps:
      - run: |
          dnf install -y epel-release
          dnf install -y --enablerepo=powertools \
            cargo findutils gcc git libatomic-static patchelf python3.11 tar zstd
      - uses: actions/checkout@v4
      - run: scripts/build --target ${{ matrix.target }} --python standalone
      - run: scripts/smoke dist
      - uses: actions/upload-artifact@v4
        with:
          name: trial-${{ matrix.target }}
          path: dist/learner

  macos:
    name: ${{ matrix.target }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: macos-arm64, runner: macos-15 }
          - { target: macos-x86_64, runner: macos-15-intel }
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: scripts/build --target ${{ matrix.target }}
      - run: scripts/sign-macos dist/learner
        env:
          MACOS_CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          MACOS_CERTIFICATE_PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
          APPLE_APP_PASSWORD: ${{ secrets.APPLE_APP_PASSWORD }}
      # After signing, because the hardened runtime decides which libraries may load.
      - run: scripts/smoke dist
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/learner

  package:
    needs: [linux, macos]
    runs-on: ubuntu-24.04
    container: debian:12
    steps:
      - run: |
          apt-get update
          apt-get install -y --no-install-recommends apt-utils ca-certificates git gnupg lintian
          git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: actions/checkout@v4
      - uses: actions/download-artifact@v4
        with:
          pattern: "{linux,macos}-*"
          path: build/executables
      - run: scripts/package --executables build/executables
        env:
          DEBFULLNAME: ${{ vars.DEBFULLNAME }}
          DEBEMAIL: ${{ vars.DEBEMAIL }}
      - run: lintian --fail-on error dist/release/*.deb
      - uses: actions/upload-artifact@v4
        with:
          name: release
          path: dist/release
      - name: Check that this can be published
        if: github.ref_type == 'tag'
        run: |
          if [ "v$(cat dist/release/VERSION)" != "$GITHUB_REF_NAME" ]; then
            echo "The tag is not the version in src/learner/__init__.py." && exit 1
          fi
          if ! grep -qiF "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY/releases/" dist/release/learner.rb; then
            echo "Set project.urls.Repository in pyproject.toml to this repository." && exit 1
          fi
      - name: Sign the apt repository
        if: github.ref_type == 'tag'
        run: |
          key=$(mktemp)
          printf '%s\n' "$APT_KEY" >"$key"
          scripts/apt-repository "$key" dist/apt dist/release/*.deb
          rm "$key"
        env:
          APT_KEY: ${{ secrets.APT_KEY }}
          APT_KEY_PASSPHRASE: ${{ secrets.APT_KEY_PASSPHRASE }}
      - uses: actions/upload-pages-artifact@v3
        if: github.ref_type == 'tag'
        with:
          path: dist/apt

  publish:
    if: github.ref_type == 'tag'
    needs: package
    runs-on: ubuntu-24.04
    environment: github-pages
    permissions:
      contents: write
      id-token: write
      pages: write
    steps:
      - uses: actions/checkout@v4
        with:
          ref: ${{ github.event.repository.default_branch }}
      - uses: actions/download-artifact@v4
        with:
          name: release
          path: dist/release
      - name: Publish the archives, packages, wheel and checksums
        run: gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes dist/release/*
        env:
          GH_TOKEN: ${{ github.token }}
      - name: Publish the apt repository
        uses: actions/deploy-pages@v4
      - name: Publish the formula, with this repository as its tap
        run: |
          install -D -m 644 dist/release/learner.rb Formula/learner.rb
          git add Formula
          git -c user.name="$NAME" -c user.email="$EMAIL" \
            commit -m "Point the formula at $GITHUB_REF_NAME"
          git push
        env:
          NAME: ${{ vars.DEBFULLNAME }}
          EMAIL: ${{ vars.DEBEMAIL }}
