-- Format 2: the shared files that this home has written or read. Ids and digests, never a memory's words.

-- A file that was edited by hand has a row for each of its wordings.
CREATE TABLE shared_files (
    id TEXT PRIMARY KEY,
    scope TEXT NOT NULL,
    name TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('core', 'retirement', 'purge')),
    -- JSON: the names of the files that it outdates.
    replaces TEXT NOT NULL,
    approved_at REAL NOT NULL,
    -- Digests of what it states, and of its bytes.
    words TEXT NOT NULL,
    bytes TEXT NOT NULL,
    mine INTEGER NOT NULL,
    state TEXT NOT NULL CHECK (state IN ('new', 'asked', 'taken', 'declined', 'forgotten')),
    -- The core that it stands for here, and the digest of what that core said then.
    core_id TEXT,
    core_words TEXT,
    operation_id TEXT
);
CREATE INDEX shared_files_by_scope ON shared_files (scope);
CREATE INDEX shared_files_by_core ON shared_files (core_id);
