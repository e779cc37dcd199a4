"""One view of a repository, served by libgit2 or by the git command."""
