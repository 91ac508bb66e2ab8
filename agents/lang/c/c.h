/* What C shares with C++. */
#pragma once
#include "agents/lang/descriptor.h"

DECLARE_LANGUAGE_PARTS(c);

/* Headers that are all macros are ordinary C, and hold nothing that could be missed. */
#define C_MACRO_BYTES (2 * KIB)
