-- Format 1: the archivist.

-- Turns that were read and procedures that were proposed, by digest alone.
CREATE TABLE learnt (digest TEXT PRIMARY KEY) WITHOUT ROWID;

CREATE TABLE skills (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    content TEXT NOT NULL,
    scope TEXT NOT NULL,
    status TEXT NOT NULL DEFAULT 'pending' CHECK (status IN ('pending', 'approved')),
    created_at REAL NOT NULL
);

CREATE TABLE skill_sources (
    skill_id TEXT NOT NULL REFERENCES skills (id) ON DELETE CASCADE,
    entry_id TEXT NOT NULL REFERENCES entries (id) ON DELETE CASCADE,
    PRIMARY KEY (skill_id, entry_id)
);
CREATE INDEX skill_sources_by_entry ON skill_sources (entry_id);

-- A row with no skill is a file that has yet to be removed.
CREATE TABLE skill_files (
    path TEXT PRIMARY KEY,
    digest TEXT NOT NULL,
    skill_id TEXT REFERENCES skills (id) ON DELETE SET NULL
);

-- A skill quotes its entries, so it goes when one of them is purged or has words taken out. Ageing out is neither.
-- The quotation behind a learnt entry holds those words too.
CREATE TRIGGER skill_source_purged BEFORE DELETE ON entries BEGIN
    DELETE FROM skills WHERE id IN (SELECT skill_id FROM skill_sources WHERE entry_id = old.id);
END;
CREATE TRIGGER skill_source_redacted AFTER UPDATE OF content ON entries
WHEN new.content != old.content AND new.status != 'aged' BEGIN
    UPDATE entries SET extra = json_remove(extra, '$.quote', '$.question') WHERE id = old.id AND source = 'archivist';
    DELETE FROM skills WHERE id IN (SELECT skill_id FROM skill_sources WHERE entry_id = old.id);
END;
