-- Memory as files. These tables hold ids, paths and digests, never a memory's words.

-- The cores that the budgeted files hold, and the characters that each was granted.
CREATE TABLE held (
    core_id TEXT PRIMARY KEY REFERENCES cores (id) ON DELETE CASCADE,
    size INTEGER NOT NULL,
    scope TEXT NOT NULL
);
CREATE INDEX cores_by_length ON cores (scope, length(content)) WHERE status = 'current' AND flagged IS NULL;
CREATE INDEX pinned_cores ON cores (scope) WHERE pinned;

-- One scope, exported to one place. A relative `path` starts at the project's root, so it follows a move.
-- A link that is not `active` is kept so that its files are still known as Nightcap's.
CREATE TABLE links (
    id TEXT PRIMARY KEY,
    target TEXT NOT NULL,
    scope TEXT NOT NULL,
    path TEXT NOT NULL,
    active INTEGER NOT NULL,
    -- A digest of the leftovers that the user was last warned of.
    warned TEXT,
    UNIQUE (target, scope, path)
);

-- Nightcap writes only to files that it `made`. One that was in the folder `before` the link is never read.
CREATE TABLE linked_files (
    link_id TEXT NOT NULL REFERENCES links (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    origin TEXT NOT NULL CHECK (origin IN ('made', 'added', 'before')),
    -- JSON: which cores it states, and which hand edits have been seen.
    marks TEXT NOT NULL,
    edits TEXT NOT NULL,
    PRIMARY KEY (link_id, name)
);
