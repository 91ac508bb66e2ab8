/* An option that a change turns from its safe value, as `escape: true` to `escape: false`. */
#pragma once
#include "agents/code/index.h"
#include "agents/flow/rules.h"

/* Reads the changed files of one family. `reported` holds "PATH LINE" for each finding so far. */
void switches_report(struct index *index, const struct rules *rules, const strings *changed,
		     struct map *reported);
