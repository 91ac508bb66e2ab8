/* Where the package registries are: by the operator's `registries` settings, else by the settings
 * of the host's own package managers, else at their public addresses. registries.json has for each:
 *
 *   url                 the public one
 *   variables           of the environment, that name a mirror
 *   files, setting      likewise; the first capture counts, after the text `within` if that is
 * given serves              it is open by default only while this other one is the public one
 *   files_beside_index  the folder above the URL is open too
 *   has_links           its indexes link to files */
#pragma once
#include "base/json.h"
#include "server/settings/settings.h"

/* Gives the caller an array of {"registry", "url", "is_mirror", "is_chosen" (by the operator),
 * "files_beside_index", "has_links"}, whose URLs are not yet checked. */
json_t *registries_locate(const struct settings *settings);
