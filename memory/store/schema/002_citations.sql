-- Format 2: what `verify` found in the repository.

-- `literal` is a part of the core's words, as is `value`, so a row leaves when they do.
CREATE TABLE citations (
    core_id TEXT NOT NULL REFERENCES cores (id) ON DELETE CASCADE,
    literal TEXT NOT NULL,
    kind TEXT NOT NULL,
    -- Where it was last found.
    path TEXT NOT NULL,
    line INTEGER,
    commit_id TEXT NOT NULL,
    value TEXT,
    -- What has become of it since, or NULL while it holds.
    doubt TEXT,
    PRIMARY KEY (core_id, literal)
) WITHOUT ROWID;
CREATE INDEX doubtful_citations ON citations (core_id) WHERE doubt IS NOT NULL;

CREATE TRIGGER citation_leaves_with_its_words AFTER UPDATE OF content, scope, paths ON cores BEGIN
    DELETE FROM verified WHERE core_id = new.id AND (new.scope != old.scope OR new.paths IS NOT old.paths);
    DELETE FROM citations WHERE core_id = new.id AND (literal IS NOT new.paths OR new.scope != old.scope)
        AND (new.scope != old.scope OR NOT instr(new.content, literal) OR NOT instr(new.content, coalesce(value, '')));
END;

-- The commit that each core was last checked against.
CREATE TABLE verified (
    core_id TEXT PRIMARY KEY REFERENCES cores (id) ON DELETE CASCADE,
    version INTEGER NOT NULL,
    commit_id TEXT NOT NULL
) WITHOUT ROWID;

-- A reviewer who turns the draft down has answered the doubt.
CREATE TRIGGER doubt_answered AFTER UPDATE OF status ON operations
WHEN new.status IN ('rejected', 'denied', 'undone') AND json_extract(new.extra, '$.verified_at') IS NOT NULL BEGIN
    DELETE FROM citations
    WHERE doubt IS NOT NULL AND core_id IN (SELECT core_id FROM targets WHERE operation_id = new.id);
END;

-- When its target changes, the repository is asked again, and no model.
CREATE TRIGGER verification_not_redrafted AFTER UPDATE OF awaits_redraft ON operations
WHEN new.awaits_redraft AND json_extract(new.extra, '$.verified_at') IS NOT NULL BEGIN
    UPDATE operations SET awaits_redraft = 0 WHERE id = new.id;
END;
