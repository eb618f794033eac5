"""Memory and the git repository that it is about."""
