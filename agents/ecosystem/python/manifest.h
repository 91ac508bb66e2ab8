/* What a Python project declares that it needs. These are parts of its struct ecosystem. */
#pragma once
#include "agents/ecosystem/ecosystem.h"

void python_read_manifest(struct package *package);
bool python_is_requirements_file(const char *path);
bool python_supplies(const char *requirement, const char *imported);
