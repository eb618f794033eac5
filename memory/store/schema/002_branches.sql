-- Format 2: where in the repository a note was written, and what waits for a merge.

ALTER TABLE entries ADD COLUMN branch TEXT;
ALTER TABLE entries ADD COLUMN commit_id TEXT;

-- The entries whose branch has not reached the default one. A detached head goes by its commit.
CREATE TABLE unmerged (
    entry_id TEXT PRIMARY KEY REFERENCES entries (id) ON DELETE CASCADE,
    branch TEXT NOT NULL,
    -- The first and the last commit of the branch's own that were seen, since the branch may be deleted.
    first_commit TEXT,
    last_commit TEXT,
    -- A digest of where the branches stood when it was last looked for.
    looked TEXT
);

-- The branch that a pending operation waits for.
ALTER TABLE operations ADD COLUMN branch TEXT;
-- It has stopped waiting since a sleep last approved by the setting.
ALTER TABLE operations ADD COLUMN released INTEGER NOT NULL DEFAULT 0;
CREATE INDEX operations_on_branches ON operations (branch) WHERE branch IS NOT NULL;
