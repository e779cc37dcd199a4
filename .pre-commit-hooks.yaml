# Both look at what is staged. `pre-commit run --all-files` therefore passes a hole that is
# committed already: in CI, run `learner check --base main`.
- id: learner-check
  name: no exercise holes
  description: Refuse a commit that adds an unfinished exercise. pre-commit installs Learner for it.
  entry: learner check --staged
  language: python
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
- id: learner-check-system
  name: no exercise holes
  description: The same check, by the learner that is on the PATH.
  entry: learner check --staged
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
- id: learner-ready
  name: explained before the push
  description: Say how much of the branch you have not explained. With `args` empty, refuse the push.
  entry: learner ready
  args: [--warn]
  language: system
  pass_filenames: false
  always_run: true
  verbose: true
  stages: [pre-push]
  minimum_pre_commit_version: 3.2.0
