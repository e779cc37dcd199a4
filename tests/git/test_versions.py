"""Where else git keeps versions of a file."""

from learner.git import versions


def test_the_tips_are_head_then_the_branches_then_the_stashes(sandbox):
    repo = sandbox.repo({"a.py": "x = 1\n"})

    def commits(*names):
        return repo.git("rev-parse", *names).split()

    (branch,) = commits("HEAD")
    assert versions.tips(str(repo.root)) == [branch]
    repo.git("checkout", "-q", "--detach")
    repo.git("commit", "-q", "--allow-empty", "-m", "Aside")
    repo.write("a.py", "x = 2\n")
    repo.git("stash")
    assert versions.tips(str(repo.root)) == commits("HEAD", branch, "stash", "stash^2")
