#pragma once
#include "base/json.h"
#include "base/vec.h"

/* Appends each `vault:` reference within `settings`, once. */
void settings_references(strings *references, const json_t *settings);
