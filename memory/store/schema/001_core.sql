-- Format 1. Times are Unix seconds. A scope is 'global', 'user' or 'project:<id>'.

CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL);

CREATE TABLE projects (id TEXT PRIMARY KEY, name TEXT NOT NULL, root TEXT);

CREATE TABLE entries (
    arrival INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    content TEXT NOT NULL,
    topic TEXT,
    scope TEXT NOT NULL,
    paths TEXT,
    source TEXT NOT NULL,
    verbatim INTEGER NOT NULL DEFAULT 0,
    pinned INTEGER NOT NULL DEFAULT 0,
    observed_at REAL NOT NULL,
    utc_offset INTEGER NOT NULL DEFAULT 0,
    created_at REAL NOT NULL,
    status TEXT NOT NULL DEFAULT 'short' CHECK (status IN ('short', 'filed', 'aged')),
    outcome TEXT CHECK (outcome IN ('drafted', 'left', 'failed', 'declined')),
    reason TEXT,
    flagged TEXT,
    extra TEXT NOT NULL DEFAULT '{}'
);
CREATE INDEX entries_by_status ON entries (status, arrival);
CREATE INDEX flagged_entries ON entries (id) WHERE flagged IS NOT NULL;

CREATE TABLE intents (
    id TEXT PRIMARY KEY,
    content TEXT NOT NULL,
    topic TEXT,
    scope TEXT NOT NULL,
    source TEXT NOT NULL,
    trigger_type TEXT NOT NULL CHECK (trigger_type IN ('always', 'time', 'event')),
    trigger_value TEXT,
    expires_at REAL,
    created_at REAL NOT NULL,
    completed_at REAL,
    status TEXT NOT NULL DEFAULT 'open' CHECK (status IN ('open', 'completed', 'recorded', 'expired')),
    flagged TEXT,
    extra TEXT NOT NULL DEFAULT '{}'
);

CREATE TABLE briefs (
    id TEXT PRIMARY KEY,
    summary TEXT NOT NULL,
    scope TEXT NOT NULL,
    promote_hints TEXT NOT NULL,
    noise_hints TEXT NOT NULL,
    completed_intents TEXT NOT NULL,
    created_at REAL NOT NULL,
    chain_id TEXT,
    consumed_at REAL
);

CREATE TABLE cores (
    id TEXT PRIMARY KEY,
    content TEXT NOT NULL,
    topic TEXT,
    scope TEXT NOT NULL,
    paths TEXT,
    verbatim INTEGER NOT NULL DEFAULT 0,
    pinned INTEGER NOT NULL DEFAULT 0,
    status TEXT NOT NULL CHECK (status IN ('current', 'superseded')),
    version INTEGER NOT NULL DEFAULT 1,
    -- Of its newest evidence.
    observed_at REAL NOT NULL,
    arrival INTEGER NOT NULL DEFAULT 0,
    created_at REAL NOT NULL,
    superseded_at REAL,
    superseded_by TEXT,
    operation_id TEXT,
    flagged TEXT
);
CREATE INDEX cores_by_scope ON cores (scope, status);
CREATE INDEX cores_by_operation ON cores (operation_id);
CREATE INDEX cores_by_successor ON cores (superseded_by) WHERE superseded_by IS NOT NULL;
CREATE INDEX flagged_cores ON cores (id) WHERE flagged IS NOT NULL;

-- `quote` is the part of the entry that states the fact.
CREATE TABLE evidence (
    core_id TEXT NOT NULL REFERENCES cores (id) ON DELETE CASCADE,
    entry_id TEXT NOT NULL REFERENCES entries (id) ON DELETE CASCADE,
    quote TEXT NOT NULL,
    operation_id TEXT,
    PRIMARY KEY (core_id, entry_id)
);
CREATE INDEX evidence_by_entry ON evidence (entry_id);
CREATE INDEX evidence_by_operation ON evidence (operation_id);

-- What a core said before `operation_id` reworded it.
CREATE TABLE wordings (
    core_id TEXT NOT NULL REFERENCES cores (id) ON DELETE CASCADE,
    version INTEGER NOT NULL,
    content TEXT NOT NULL,
    replaced_at REAL NOT NULL,
    operation_id TEXT,
    PRIMARY KEY (core_id, version)
);

CREATE TABLE drafts (
    id TEXT PRIMARY KEY,
    chain_id TEXT NOT NULL,
    attempt INTEGER NOT NULL,
    terminal INTEGER NOT NULL,
    source TEXT NOT NULL,
    summary TEXT NOT NULL DEFAULT '',
    sleep_id TEXT,
    created_at REAL NOT NULL,
    extra TEXT NOT NULL DEFAULT '{}'
);
CREATE INDEX drafts_by_chain ON drafts (chain_id);

-- An explicit act (remember, promote, correct) is an operation with no draft, approved at once.
CREATE TABLE operations (
    id TEXT PRIMARY KEY,
    draft_id TEXT REFERENCES drafts (id) ON DELETE CASCADE,
    position INTEGER NOT NULL,
    kind TEXT NOT NULL,
    content TEXT NOT NULL,
    restated TEXT,
    topic TEXT,
    scope TEXT NOT NULL,
    paths TEXT,
    rationale TEXT NOT NULL,
    confidence REAL,
    signals TEXT NOT NULL,
    warnings TEXT NOT NULL,
    worded_by TEXT NOT NULL,
    model TEXT,
    prompt_version TEXT,
    previous_id TEXT,
    status TEXT NOT NULL DEFAULT 'pending'
        CHECK (status IN ('pending', 'approved', 'denied', 'rejected', 'withdrawn', 'stale', 'undone')),
    awaits_redraft INTEGER NOT NULL DEFAULT 0,
    critique TEXT,
    note TEXT,
    -- The drafted values of whatever the reviewer edited.
    before_edit TEXT NOT NULL DEFAULT '{}',
    decided_at REAL,
    decided_by TEXT,
    -- The order in which approvals took effect, whatever the clock said.
    applied INTEGER,
    core_id TEXT,
    extra TEXT NOT NULL DEFAULT '{}'
);
CREATE INDEX operations_by_draft ON operations (draft_id, position);
CREATE INDEX operations_by_previous ON operations (previous_id) WHERE previous_id IS NOT NULL;
CREATE INDEX operations_by_core ON operations (core_id) WHERE core_id IS NOT NULL;
CREATE INDEX operations_by_applied ON operations (applied);
CREATE INDEX open_operations ON operations (status) WHERE status = 'pending' OR awaits_redraft;

-- `value` 0 is what the operation states, -1 what its target states, and 1, 2, … values in between.
CREATE TABLE sources (
    operation_id TEXT NOT NULL REFERENCES operations (id) ON DELETE CASCADE,
    entry_id TEXT NOT NULL REFERENCES entries (id) ON DELETE CASCADE,
    quote TEXT NOT NULL,
    value INTEGER NOT NULL
);
CREATE INDEX sources_by_operation ON sources (operation_id);
CREATE INDEX sources_by_entry ON sources (entry_id);

CREATE TABLE targets (
    operation_id TEXT NOT NULL REFERENCES operations (id) ON DELETE CASCADE,
    core_id TEXT NOT NULL
);
CREATE INDEX targets_by_operation ON targets (operation_id);
CREATE INDEX targets_by_core ON targets (core_id);

-- Each side is an operation until that is approved, and its core from then on.
CREATE TABLE conflicts (
    id TEXT PRIMARY KEY,
    first_id TEXT NOT NULL,
    second_id TEXT NOT NULL,
    chance REAL NOT NULL,
    resolved_at REAL
);
CREATE INDEX conflicts_by_first ON conflicts (first_id);
CREATE INDEX conflicts_by_second ON conflicts (second_id);

CREATE TABLE tombstones (id TEXT PRIMARY KEY, kind TEXT NOT NULL, reason TEXT NOT NULL, purged_at REAL NOT NULL);

-- `counts` holds numbers only, so that no purge has to reach it.
CREATE TABLE sleeps (
    id TEXT PRIMARY KEY,
    model TEXT NOT NULL,
    status TEXT NOT NULL CHECK (status IN ('running', 'done', 'stopped', 'failed', 'interrupted')),
    started_at REAL NOT NULL,
    finished_at REAL,
    counts TEXT NOT NULL DEFAULT '{}',
    error TEXT
);

CREATE TABLE decisions (
    sleep_id TEXT NOT NULL REFERENCES sleeps (id) ON DELETE CASCADE,
    entry_id TEXT NOT NULL REFERENCES entries (id) ON DELETE CASCADE,
    outcome TEXT NOT NULL,
    reason TEXT NOT NULL,
    signals TEXT NOT NULL,
    PRIMARY KEY (sleep_id, entry_id)
);
CREATE INDEX decisions_by_entry ON decisions (entry_id);

-- The topic graph of the latest sleep that drew one. `topic` numbers its communities.
CREATE TABLE graph_nodes (id TEXT PRIMARY KEY, topic INTEGER NOT NULL);
CREATE TABLE graph_edges (first_id TEXT NOT NULL, second_id TEXT NOT NULL, weight REAL NOT NULL);

-- `id` is a digest of the model and the prompt, so the record is also the cache.
CREATE TABLE calls (
    id TEXT PRIMARY KEY,
    sleep_id TEXT,
    template TEXT NOT NULL,
    version TEXT NOT NULL,
    model TEXT NOT NULL,
    prompt TEXT NOT NULL,
    reply TEXT NOT NULL,
    tokens_read INTEGER NOT NULL,
    tokens_written INTEGER NOT NULL,
    seconds REAL NOT NULL,
    created_at REAL NOT NULL
);
CREATE INDEX calls_by_sleep ON calls (sleep_id);

-- The records whose words a call, or an operation's rationale or critique, may hold.
CREATE TABLE quotes (
    owner_id TEXT NOT NULL,
    record_id TEXT NOT NULL,
    PRIMARY KEY (owner_id, record_id)
) WITHOUT ROWID;
CREATE INDEX quotes_by_record ON quotes (record_id);

-- What search can find. Triggers keep it in step, and `changes` is what the index has yet to hear.
CREATE TABLE documents (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    shelf TEXT NOT NULL CHECK (shelf IN ('short', 'near', 'current', 'superseded')),
    scope TEXT NOT NULL,
    content TEXT NOT NULL,
    topic TEXT,
    embedder TEXT,
    vector BLOB
);
CREATE INDEX documents_by_embedder ON documents (embedder);
CREATE INDEX documents_by_shelf ON documents (shelf, scope);
CREATE VIRTUAL TABLE terms USING fts5 (
    content, topic, content = 'documents', content_rowid = 'number', tokenize = 'porter unicode61'
);
CREATE TABLE changes (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL,
    shelf TEXT NOT NULL,
    scope TEXT NOT NULL
);

CREATE TRIGGER document_added AFTER INSERT ON documents BEGIN
    INSERT INTO terms (rowid, content, topic) VALUES (new.number, new.content, new.topic);
    INSERT INTO changes (id, shelf, scope) VALUES (new.id, new.shelf, new.scope);
END;
CREATE TRIGGER document_removed AFTER DELETE ON documents BEGIN
    INSERT INTO terms (terms, rowid, content, topic) VALUES ('delete', old.number, old.content, old.topic);
    INSERT INTO changes (id, shelf, scope) VALUES (old.id, old.shelf, old.scope);
END;

CREATE TRIGGER entry_added AFTER INSERT ON entries BEGIN
    INSERT INTO documents (id, shelf, scope, content, topic)
    SELECT new.id, 'short', new.scope, new.content, new.topic WHERE new.status = 'short' AND new.flagged IS NULL;
END;
CREATE TRIGGER entry_changed AFTER UPDATE OF content, topic, scope, status, flagged ON entries BEGIN
    DELETE FROM documents WHERE id = old.id;
    INSERT INTO documents (id, shelf, scope, content, topic)
    SELECT new.id, 'short', new.scope, new.content, new.topic WHERE new.status = 'short' AND new.flagged IS NULL;
END;
CREATE TRIGGER entry_removed AFTER DELETE ON entries BEGIN
    DELETE FROM documents WHERE id = old.id;
END;
CREATE TRIGGER intent_added AFTER INSERT ON intents BEGIN
    INSERT INTO documents (id, shelf, scope, content, topic)
    SELECT new.id, 'near', new.scope, new.content, new.topic WHERE new.status = 'open' AND new.flagged IS NULL;
END;
CREATE TRIGGER intent_changed AFTER UPDATE OF content, topic, scope, status, flagged ON intents BEGIN
    DELETE FROM documents WHERE id = old.id;
    INSERT INTO documents (id, shelf, scope, content, topic)
    SELECT new.id, 'near', new.scope, new.content, new.topic WHERE new.status = 'open' AND new.flagged IS NULL;
END;
CREATE TRIGGER intent_removed AFTER DELETE ON intents BEGIN
    DELETE FROM documents WHERE id = old.id;
END;
CREATE TRIGGER core_added AFTER INSERT ON cores BEGIN
    INSERT INTO documents (id, shelf, scope, content, topic)
    SELECT new.id, new.status, new.scope, new.content, new.topic WHERE new.flagged IS NULL;
END;
CREATE TRIGGER core_changed AFTER UPDATE OF content, topic, scope, status, flagged ON cores BEGIN
    DELETE FROM documents WHERE id = old.id;
    INSERT INTO documents (id, shelf, scope, content, topic)
    SELECT new.id, new.status, new.scope, new.content, new.topic WHERE new.flagged IS NULL;
END;
CREATE TRIGGER core_removed AFTER DELETE ON cores BEGIN
    DELETE FROM documents WHERE id = old.id;
END;
