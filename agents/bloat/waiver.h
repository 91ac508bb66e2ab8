/* Other tools' marks that say code is unused on purpose, such as `noqa`. Those that the change adds
 * are for the host to weigh: see `waived` in struct finding. */
#pragma once
#include "agents/ecosystem/imports.h"

/* The weakest first. */
enum waiver {
	NOT_WAIVED,
	WAIVED_BY_CHANGE,
	WAIVED,
};

enum waiver import_waiver(struct source *file, const struct import *import);
/* These hold for the whole file, and read all of it. */
enum waiver all_imports_waiver(struct source *file);
enum waiver definitions_waiver(struct source *file);
