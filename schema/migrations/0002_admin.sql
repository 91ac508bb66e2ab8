-- The admin API's tokens, beside the one in the settings. Only a token's SHA-256 is kept.
CREATE TABLE tokens (
	name TEXT PRIMARY KEY,
	hash TEXT NOT NULL UNIQUE,
	scope TEXT NOT NULL,                    -- read or full
	created_at BIGINT NOT NULL
);

-- Switches that the operator has thrown, for every node.
CREATE TABLE controls (
	name TEXT PRIMARY KEY,
	actor TEXT NOT NULL,
	created_at BIGINT NOT NULL
);
