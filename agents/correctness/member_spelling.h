/* The part of checks/missing_member.c that goes by spelling. It keeps that check's state. */
#pragma once
#include "agents/correctness/spelling.h"

/* `lack` starts the message. */
void report_member(struct inspection *in, const struct form *field, const char *lack,
		   struct symbol owner, const struct spelling *spelling, bool is_certain);
/* The owner's members are not all known, so only a slip of the pen can be told. */
void check_member_spelling(struct inspection *in, const struct form *field, struct symbol owner);
/* A field that is set under one name and read under a nearly equal one. */
void check_member_write(struct inspection *in, const struct form *field);
void member_spelling_finish(struct inspection *in);
