-- Format 2: adopted instruction files, and links that know of branches. Still no memory's words.

-- JSON: where its checkout's head stood at the last refresh.
ALTER TABLE links ADD COLUMN seen TEXT;
-- For the target 'adopted': since when new cores go into the file, its folder's glob, and the one in force.
ALTER TABLE links ADD COLUMN adopted_at REAL;
ALTER TABLE links ADD COLUMN folder_paths TEXT;
ALTER TABLE links ADD COLUMN paths TEXT;
-- JSON: how each rule was wrapped and where it stood, so that an undo can put it back.
ALTER TABLE linked_files ADD COLUMN layouts TEXT NOT NULL DEFAULT '[]';
