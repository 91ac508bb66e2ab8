#pragma once
#include "agents/syntax/respelling.h"

void ruby_respell(const char *text, size_t len, struct respelling *out);
