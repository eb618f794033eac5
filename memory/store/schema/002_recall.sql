-- Format 2: what search and the start-up block need besides the records.

-- How a core has been used. `recent` joins `total` only at a sleep, so that the start-up block holds still by day.
CREATE TABLE uses (
    core_id TEXT PRIMARY KEY REFERENCES cores (id) ON DELETE CASCADE,
    recent INTEGER NOT NULL DEFAULT 0,
    total REAL NOT NULL DEFAULT 0,
    used_at REAL,
    -- 1 from a correction until the next sleep, and -1 from `unpin` until `pin`.
    priority INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;

-- A filed entry is no longer a document, but its core is also matched through it. These can be made again.
CREATE TABLE evidence_vectors (
    entry_id TEXT PRIMARY KEY REFERENCES entries (id) ON DELETE CASCADE,
    embedder TEXT NOT NULL,
    vector BLOB NOT NULL
);
CREATE TRIGGER vector_is_filed_with_its_entry BEFORE UPDATE OF status ON entries
WHEN new.status = 'filed' AND new.content = old.content BEGIN
    REPLACE INTO evidence_vectors SELECT id, embedder, vector FROM documents WHERE id = old.id AND vector IS NOT NULL;
END;
CREATE TRIGGER vector_leaves_with_its_words AFTER UPDATE OF content, flagged ON entries BEGIN
    DELETE FROM evidence_vectors WHERE entry_id = old.id;
END;

-- The full-text index takes XMLHttpParser for one word. Only these documents need a closer look.
CREATE INDEX camel_case_documents ON documents (content)
WHERE content GLOB '*[a-z0-9][A-Z]*' OR content GLOB '*[A-Z][A-Z][a-z]*';

-- The budgeted files are chosen by worth, which does not use it.
DROP INDEX cores_by_length;
