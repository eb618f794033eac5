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

CREATE TRIGGER citation_leaves_with_its_words AFTER UPDATE OF content, scope ON cores BEGIN
    DELETE FROM citations WHERE core_id = new.id
        AND (new.scope != old.scope OR NOT instr(new.content, literal) OR NOT instr(new.content, coalesce(value, '')));
END;
