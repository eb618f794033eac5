"""A project's cores as files in its repository. A change adds a file and edits none, so git always merges them."""
