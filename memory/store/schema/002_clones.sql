-- Format 2: what a fresh clone of a project is known by.

-- JSON: digests of its remotes' addresses, which may hold a credential, and the names that they end in.
ALTER TABLE projects ADD COLUMN remotes TEXT;
-- The start of its history, and its head when it became known.
ALTER TABLE projects ADD COLUMN first_commit TEXT;
ALTER TABLE projects ADD COLUMN known_commit TEXT;
