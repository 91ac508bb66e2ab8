/* Which flaw a test or a call is there to prevent. The words are the flaws' `safeguards`. */
#pragma once
#include "agents/flow/rules.h"
#include "agents/security/lost/measures.h"

/* How that is known. */
enum clue {
	CLUE_NONE,
	CLUE_PART,       /* it is one of the tests of a function that is a safeguard */
	CLUE_TEXT,       /* by what it looks for, such as `..` */
	CLUE_SETTING,    /* by an option or a header that it passes */
	CLUE_SHAPE,      /* by what it asks of which value */
	CLUE_REMARK,     /* its comment or its refusal names the attack */
	CLUE_DEFINITION, /* it calls a function of the project that has such a clue */
	CLUE_NAME,
};

struct purpose {
	enum clue clue;
	const struct flaw *flaw;
	const char *name; /* interned; what to call the safeguard */
};

/* From the measure's own file. */
struct purpose purpose_in_sight(const struct rules *rules, const struct measure *measure);
/* By the function that it calls, which may cost a scan of the tree. */
struct purpose purpose_of_callee(const struct rules *rules, const struct measure *measure);
/* The last resort, for a sanitiser: by the dangerous calls that come after it. */
struct purpose purpose_by_surroundings(const struct rules *rules, const struct measure *measure);
/* Of the function around it, if that is a safeguard and the measure does some of its work. */
struct purpose purpose_as_part(const struct rules *rules, const struct measure *measure);

/* Whether it lets only some values through, or makes one of another. It may protect any sink. */
bool measure_narrows_value(const struct measure *measure);

/* Whether a line of code may hold a measure with a purpose. Spares most files a parse. */
bool line_may_protect(const struct rules *rules, const char *line);
/* Whether it may hold one of a flaw's `takers`, and whether a call is one. Accepts a NULL call. */
bool line_may_endanger(const struct rules *rules, const char *line);
bool is_taker(const struct flaw *flaw, const struct form *call);
/* Whether a function of this name may be a safeguard. */
bool name_may_protect(const struct rules *rules, const char *name);
