-- Each agent's latest result from the model: what it has read of a pull request, and found there.
CREATE TABLE model_results (
	review_id BIGINT NOT NULL REFERENCES reviews (id) ON DELETE CASCADE,
	agent TEXT NOT NULL,
	result_json TEXT NOT NULL,
	PRIMARY KEY (review_id, agent)
);
INSERT INTO model_results (review_id, agent, result_json)
	SELECT review_id, subject, result_json FROM steps WHERE id IN (
		SELECT MAX(id) FROM steps WHERE name = 'model' AND state = 'done' AND result_json IS NOT NULL
		GROUP BY review_id, subject);

-- The reasons that maintainers gave for dismissing findings. They outlive their pull requests.
CREATE TABLE dismissals (
	id SERIAL_KEY,
	repository_id BIGINT NOT NULL REFERENCES repositories (id),
	number BIGINT NOT NULL,                 -- of the pull request
	fingerprint TEXT NOT NULL,
	rule TEXT NOT NULL,
	path TEXT NOT NULL,
	message TEXT NOT NULL,                  -- the finding's
	reason TEXT NOT NULL,
	actor TEXT NOT NULL,
	created_at BIGINT NOT NULL,
	UNIQUE (repository_id, number, fingerprint)
);
