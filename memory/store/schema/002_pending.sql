-- Format 2: a sleep asks for the pending operations of each scope and glob in turn.

CREATE INDEX pending_by_place ON operations (scope, paths) WHERE status = 'pending';
