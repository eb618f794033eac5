-- Format 2: what a note's author knows, and what a revised core keeps of the one before it.

ALTER TABLE entries ADD COLUMN replaces_id TEXT;
ALTER TABLE entries ADD COLUMN ends_at REAL;

ALTER TABLE operations ADD COLUMN ends_at REAL;
-- JSON: the phrases that it drops or sends to history.
ALTER TABLE operations ADD COLUMN dropped TEXT NOT NULL DEFAULT '[]';

ALTER TABLE cores ADD COLUMN ends_at REAL;
CREATE INDEX ending_cores ON cores (ends_at) WHERE ends_at IS NOT NULL AND status = 'current';

-- The entry was evidence for the core that this one revised.
ALTER TABLE evidence ADD COLUMN carried INTEGER NOT NULL DEFAULT 0;

CREATE INDEX records_of_intents ON entries (id) WHERE json_extract(extra, '$.intent_id') IS NOT NULL;
