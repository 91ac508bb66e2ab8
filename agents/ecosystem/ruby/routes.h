#pragma once
#include "agents/ecosystem/tooling.h"

/* See `list` in struct route_names. */
void rails_list_routes(struct source *file, named_routes *out);
