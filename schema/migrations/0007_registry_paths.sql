-- What a pull request's own set-ups have asked of the package registries, over all its pushes.
CREATE TABLE registry_paths (
	review_id BIGINT NOT NULL REFERENCES reviews (id) ON DELETE CASCADE,
	path TEXT NOT NULL,
	asked_bytes BIGINT NOT NULL,            -- charged against registries.max_asked_kib
	missed_bytes BIGINT NOT NULL,           -- the part of that which the registry did not have
	PRIMARY KEY (review_id, path)
);
