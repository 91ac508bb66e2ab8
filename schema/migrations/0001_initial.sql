-- One text for SQLite and PostgreSQL: SERIAL_KEY stands for each one's ever-rising primary key.
-- Times are milliseconds since the Unix epoch. A column named *_json holds JSON text.

-- Periodic work that one node does for all.
CREATE TABLE duties (
	name TEXT PRIMARY KEY,
	due_at BIGINT NOT NULL,
	done_at BIGINT NOT NULL DEFAULT 0       -- when its last complete round began
);

CREATE TABLE nodes (
	name TEXT PRIMARY KEY,
	labels_json TEXT NOT NULL,
	draining BIGINT NOT NULL DEFAULT 0,
	started_at BIGINT NOT NULL,
	alive_until BIGINT NOT NULL
);

CREATE TABLE repositories (
	id SERIAL_KEY,
	forge TEXT NOT NULL,
	forge_id BIGINT NOT NULL,
	name TEXT NOT NULL,
	connected_at BIGINT NOT NULL,           -- older pull requests wait for their next push
	listed_at BIGINT NOT NULL DEFAULT 0,    -- when its open pull requests were last listed
	UNIQUE (forge, forge_id)
);

-- The last .bulkhead.yml that was valid on each target branch.
CREATE TABLE repository_settings (
	repository_id BIGINT NOT NULL REFERENCES repositories (id),
	branch TEXT NOT NULL,
	settings_json TEXT NOT NULL,
	PRIMARY KEY (repository_id, branch)
);

-- One row for each pull request. Whoever changes it or its steps locks this row first.
CREATE TABLE reviews (
	id SERIAL_KEY,
	repository_id BIGINT NOT NULL REFERENCES repositories (id),
	number BIGINT NOT NULL,
	-- idle, reviewing, waiting, approved, expired, merged or closed
	state TEXT NOT NULL DEFAULT 'idle',
	decision TEXT,                          -- approved or rejected, on the present head
	generation BIGINT NOT NULL DEFAULT 0,   -- of the latest scan
	head TEXT,                              -- the last one dealt with, reviewed or not
	pull_json TEXT,                         -- as last read from the forge
	label TEXT NOT NULL DEFAULT '',         -- of the nodes that may read its code
	publish_json TEXT,                      -- what was posted, and what is about to be
	snapshot_node TEXT,                     -- where its paused VMs are
	snapshot_epoch BIGINT NOT NULL DEFAULT 0,
	created_at BIGINT NOT NULL,
	updated_at BIGINT NOT NULL,
	UNIQUE (repository_id, number)
);
CREATE INDEX reviews_by_state ON reviews (state, updated_at);
CREATE INDEX reviews_with_snapshots ON reviews (snapshot_node) WHERE snapshot_node IS NOT NULL;

CREATE TABLE scans (
	review_id BIGINT NOT NULL REFERENCES reviews (id) ON DELETE CASCADE,
	generation BIGINT NOT NULL,
	head TEXT NOT NULL,
	cause TEXT NOT NULL,
	requested BIGINT NOT NULL,              -- by a person, so never skipped
	vouched BIGINT NOT NULL DEFAULT 0,      -- the request came when this was already the head
	delivery_id BIGINT NOT NULL DEFAULT 0,
	pull_json TEXT NOT NULL,
	-- running, clean, findings, incomplete, skipped, superseded or cancelled
	status TEXT NOT NULL DEFAULT 'running',
	reason TEXT,
	findings BIGINT NOT NULL DEFAULT 0,
	report_json TEXT,
	started_at BIGINT NOT NULL,
	finished_at BIGINT,
	PRIMARY KEY (review_id, generation)
);
CREATE INDEX scans_by_end ON scans (finished_at);

CREATE TABLE steps (
	id SERIAL_KEY,
	review_id BIGINT NOT NULL REFERENCES reviews (id) ON DELETE CASCADE,
	repository_id BIGINT NOT NULL,
	generation BIGINT NOT NULL,             -- of its scan; 0 for a step outside any
	name TEXT NOT NULL,
	subject TEXT NOT NULL,                  -- an agent's name, a commit, or ''
	pool TEXT NOT NULL,                     -- forge, git or vm
	-- ready, running, done, failed or cancelled
	state TEXT NOT NULL DEFAULT 'ready',
	priority BIGINT NOT NULL,
	turn BIGINT NOT NULL,                   -- its place in the pool; repositories alternate
	due_at BIGINT NOT NULL,                 -- when it may start; while it runs, its lease's expiry
	preferred_node TEXT,
	preferred_until BIGINT NOT NULL DEFAULT 0,
	owner TEXT,
	fence BIGINT NOT NULL DEFAULT 0,        -- rises with each claim
	attempts BIGINT NOT NULL DEFAULT 0,
	error TEXT,
	transient BIGINT NOT NULL DEFAULT 0,    -- the error may go away with no change to the code
	input_json TEXT,
	result_json TEXT,
	started_at BIGINT,
	finished_at BIGINT
);
CREATE INDEX steps_by_review ON steps (review_id, state);
CREATE INDEX steps_by_state ON steps (state, pool, due_at);
CREATE INDEX steps_in_turn ON steps (pool, priority, turn, id, repository_id, due_at)
	WHERE state IN ('ready', 'running');
CREATE INDEX steps_by_repository ON steps (repository_id, pool, priority, turn)
	WHERE state IN ('ready', 'running');
CREATE INDEX steps_by_end ON steps (finished_at) WHERE finished_at IS NOT NULL;

CREATE TABLE deliveries (
	id SERIAL_KEY,
	forge TEXT NOT NULL,
	delivery TEXT NOT NULL,
	event TEXT NOT NULL,
	repository TEXT,
	number BIGINT NOT NULL,
	outcome TEXT NOT NULL,                  -- why it did or did not start a review
	received_at BIGINT NOT NULL,
	UNIQUE (forge, delivery)
);
CREATE INDEX deliveries_by_time ON deliveries (received_at);

-- The audit record outlives reviews, so it has no foreign key. Review 0 is the service itself.
CREATE TABLE events (
	id SERIAL_KEY,
	review BIGINT NOT NULL,
	seq BIGINT NOT NULL,
	at BIGINT NOT NULL,
	node TEXT NOT NULL,
	type TEXT NOT NULL,
	data_json TEXT NOT NULL,
	prev TEXT NOT NULL,
	hash TEXT NOT NULL,
	checkpoint BIGINT NOT NULL DEFAULT 0,   -- the one that signs it; 0 until then
	UNIQUE (review, seq)
);
CREATE INDEX events_by_checkpoint ON events (checkpoint, id);

CREATE TABLE chains (
	review BIGINT PRIMARY KEY,
	seq BIGINT NOT NULL,
	hash TEXT NOT NULL
);

CREATE TABLE checkpoints (
	number BIGINT PRIMARY KEY,
	at BIGINT NOT NULL,
	events BIGINT NOT NULL,
	digest TEXT NOT NULL,
	prev TEXT NOT NULL,
	oldest BIGINT NOT NULL,                 -- retention may have removed the checkpoints before it
	signature TEXT NOT NULL
);
