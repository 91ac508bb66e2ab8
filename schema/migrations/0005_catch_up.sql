-- The pull request's time of update, by the forge's clock, up to which its comments and approvals
-- have been looked through for lost webhooks. What was lost before this release stays so.
ALTER TABLE reviews ADD COLUMN heard_at BIGINT NOT NULL DEFAULT 0;
UPDATE reviews SET heard_at = updated_at;
CREATE INDEX reviews_by_head ON reviews (repository_id, head);

-- The forge's ETag for the list of its open pull requests, as that was last compared.
ALTER TABLE repositories ADD COLUMN listing_tag TEXT;

-- Digests of the operator's settings that open pull requests were last brought in line with.
CREATE TABLE applied_settings (
	name TEXT PRIMARY KEY,
	digest TEXT NOT NULL
);
