-- Format 2: why a sleep could not record that an intent was completed.

ALTER TABLE intents ADD COLUMN failure TEXT;
