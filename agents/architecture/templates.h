/* Which files are templates, and which names the code inside them uses. */
#pragma once
#include "agents/code/index.h"

enum template_use {
	USE_AS_MEMBER,
	USE_AS_VARIABLE,
	USE_AS_INPUT, /* a variable that the template neither sets nor tests for */
};

bool source_is_template(struct source *file);
/* The first line with such a use, or 0. */
uint32_t template_line_using(struct source *file, const char *name, enum template_use use);
/* Appends the names by which code and other templates may ask for this one. */
void template_names(struct source *file, strings *out);
/* Whether a template of the view goes by exactly this name. */
bool template_exists(struct view *view, const char *name);
