-- The scanner's rules that a person waived, record by record. Nothing here is derived from a note's text.
CREATE TABLE overrides (
    record_id TEXT NOT NULL,
    rule TEXT NOT NULL,
    PRIMARY KEY (record_id, rule)
) WITHOUT ROWID;

-- A waiver follows the words: from an operation to its cores, and from an intent to the entry that records it.
CREATE TRIGGER override_to_new_core AFTER INSERT ON cores BEGIN
    INSERT OR IGNORE INTO overrides SELECT new.id, rule FROM overrides WHERE record_id = new.operation_id;
END;
CREATE TRIGGER override_to_changed_core AFTER UPDATE OF core_id ON operations WHEN new.core_id IS NOT NULL BEGIN
    INSERT OR IGNORE INTO overrides SELECT new.core_id, rule FROM overrides WHERE record_id = new.id;
END;
CREATE TRIGGER override_to_entry AFTER INSERT ON entries WHEN new.source = 'intent' BEGIN
    INSERT OR IGNORE INTO overrides
    SELECT new.id, rule FROM overrides WHERE record_id = json_extract(new.extra, '$.intent_id');
END;

CREATE TRIGGER override_leaves_with_entry AFTER DELETE ON entries BEGIN
    DELETE FROM overrides WHERE record_id = old.id;
END;
CREATE TRIGGER override_leaves_with_intent AFTER DELETE ON intents BEGIN
    DELETE FROM overrides WHERE record_id = old.id;
END;
CREATE TRIGGER override_leaves_with_core AFTER DELETE ON cores BEGIN
    DELETE FROM overrides WHERE record_id = old.id;
END;
CREATE TRIGGER override_leaves_with_operation AFTER DELETE ON operations BEGIN
    DELETE FROM overrides WHERE record_id = old.id;
END;
CREATE TRIGGER override_leaves_with_brief AFTER DELETE ON briefs BEGIN
    DELETE FROM overrides WHERE record_id = old.id;
END;
