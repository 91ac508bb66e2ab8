/* A guest has no network, and an OSV export is far too large to send whole. The host picks the
 * advisories as base/wire/advisory.h says; the agent parses the files and compares the versions. */
#pragma once
#include "base/json.h"
#include "server/settings/settings.h"

/* Sets "advisories" in the security agent's job, if the operator's settings name an export: a list
 * of {id, aliases, summary, severity, ecosystem, package, versions, ranges: [[OSV events]]}. When
 * the export fails it sets "advisories_error" instead, so that the other checks still run. */
MUST_CHECK int advisories_add_to_job(json_t *job, const struct settings *settings, int pack_fd,
				     int delta_fd, struct error *err);
