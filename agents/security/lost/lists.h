/* A list of what is allowed that gains something dangerous, or one of what is refused that loses
 * it. */
#pragma once
#include "agents/code/index.h"
#include "agents/flow/rules.h"

/* Reads the changed files of one family. */
void lists_report(struct index *index, const struct rules *rules, const strings *changed);
