-- Format 2: operations that were approved together share a batch, so that they can be undone together.

ALTER TABLE operations ADD COLUMN batch TEXT;
CREATE INDEX operations_by_batch ON operations (batch) WHERE batch IS NOT NULL;

-- An open viewer asks for these again and again.
CREATE INDEX withdrawn_operations ON operations (decided_at) WHERE status = 'withdrawn';
