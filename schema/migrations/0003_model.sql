-- The tokens that all nodes have spent or set aside, for each day since the Unix epoch.
CREATE TABLE model_days (
	day BIGINT PRIMARY KEY,
	tokens BIGINT NOT NULL
);

-- One conversation with the model, or the commands of one agent's run.
CREATE TABLE transcripts (
	id SERIAL_KEY,
	review_id BIGINT NOT NULL REFERENCES reviews (id) ON DELETE CASCADE,
	generation BIGINT NOT NULL,
	agent TEXT NOT NULL,
	kind TEXT NOT NULL,                     -- model or commands
	started_at BIGINT NOT NULL
);
CREATE INDEX transcripts_by_review ON transcripts (review_id, id);
CREATE INDEX transcripts_by_time ON transcripts (started_at);

CREATE TABLE transcript_entries (
	id SERIAL_KEY,
	transcript_id BIGINT NOT NULL REFERENCES transcripts (id) ON DELETE CASCADE,
	role TEXT NOT NULL,
	text TEXT NOT NULL,
	created_at BIGINT NOT NULL
);
CREATE INDEX transcript_entries_in_order ON transcript_entries (transcript_id, id);
