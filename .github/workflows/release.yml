# Builds and tries every target. For a tag, it also publishes. docs/releasing.md has the set-up.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  build:
    name: ${{ matrix.target }}
    strategy:
      fail-fast: false
      matrix:
        include:
          - { target: linux-x86_64, runner: ubuntu-24.04 }
          - { target: linux-arm64, runner: ubuntu-24.04-arm }
          - { target: macos-arm64, runner: macos-15 }
          - { target: macos-x86_64, runner: macos-15-intel }
    runs-on: ${{ matrix.runner }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v7
      - run: scripts/build --target ${{ matrix.target }}
      - run: scripts/sign-macos dist/learner
        if: runner.os == 'macOS'
        env:
          MACOS_CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          MACOS_CERTIFICATE_PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
          APPLE_APP_PASSWORD: ${{ secrets.APPLE_APP_PASSWORD }}
      # After signing, because the hardened runtime decides which libraries may load.
      - run: scripts/smoke dist
      # The folder is in the artifact, because one that is downloaded alone gets none of its own.
      - run: mkdir -p tried/${{ matrix.target }} && cp dist/learner tried/${{ matrix.target }}
      - uses: actions/upload-artifact@v7
        with:
          name: executable-${{ matrix.target }}
          path: tried

  # A target that failed has no artifact, and scripts/package leaves it out.
  package:
    needs: build
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v7
      - run: |
          sudo apt-get update
          sudo apt-get install -y --no-install-recommends apt-utils debhelper lintian
      - uses: actions/download-artifact@v8
        with:
          pattern: executable-*
          merge-multiple: true
          path: build/executables
      - name: Package, and name the targets that are left out
        shell: bash
        run: |
          scripts/package --executables build/executables | tee build/package.log
          sed -n '/^Not in this release/p' build/package.log >dist/notes.md
          sed 's/^/::warning::/' dist/notes.md
        env:
          DEBFULLNAME: ${{ vars.DEBFULLNAME }}
          DEBEMAIL: ${{ vars.DEBEMAIL }}
      - run: lintian --fail-on error dist/release/*.deb
        if: hashFiles('dist/release/*.deb') != ''
      - uses: actions/upload-artifact@v7
        with:
          name: release
          path: |
            dist/release
            dist/notes.md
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
        id: apt
        if: github.ref_type == 'tag' && hashFiles('dist/release/*.deb') != ''
        run: |
          key=$(mktemp)
          printf '%s\n' "$APT_KEY" >"$key"
          scripts/apt-repository "$key" dist/apt dist/release/*.deb
          rm "$key"
        env:
          APT_KEY: ${{ secrets.APT_KEY }}
          APT_KEY_PASSPHRASE: ${{ secrets.APT_KEY_PASSPHRASE }}
      - uses: actions/upload-pages-artifact@v5
        if: steps.apt.outcome == 'success'
        with:
          path: dist/apt

  publish:
    needs: package
    # Without a status function, a failed build would skip this job too.
    if: ${{ !cancelled() && needs.package.result == 'success' && github.ref_type == 'tag' }}
    runs-on: ubuntu-24.04
    environment: github-pages
    permissions:
      contents: write
      id-token: write
      pages: write
    steps:
      - uses: actions/checkout@v7
        with:
          ref: ${{ github.event.repository.default_branch }}
      - uses: actions/download-artifact@v8
        with:
          name: release
          path: dist
      - name: Publish the release's files
        run: |
          gh release create "$GITHUB_REF_NAME" --verify-tag --generate-notes \
            --notes "$(cat dist/notes.md)" dist/release/*
        env:
          GH_TOKEN: ${{ github.token }}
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
      - name: Publish the apt repository
        if: hashFiles('dist/release/*.deb') != ''
        uses: actions/deploy-pages@v5
