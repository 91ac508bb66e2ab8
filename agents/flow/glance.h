/* Which rules a file's words could match, so that most files need not be parsed. */
#pragma once
#include "agents/flow/rules.h"

/* Whether it may read any input; a request. */
bool glance_finds_source(const struct rules *rules, const char *text);
bool glance_finds_request(const struct rules *rules, const char *text);
/* Whether `part` of a file's `text` names a sink that a request makes critical, and the file has
 * what its rule asks for. */
bool glance_finds_critical_sink(const struct rules *rules, const char *part, const char *text);
