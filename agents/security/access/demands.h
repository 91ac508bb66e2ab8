/* What a function demands of its caller before it goes on, one demand at a time. A guard is a whole
 * test; this tells when a part of one goes. Private to this folder. */
#pragma once
#include "agents/web/routes.h"

#define OWNER_IDS                                                                            \
	"user-id owner-id author-id creator-id tenant-id account-id org-id organization-id " \
	"team-id project-id repo-id repository-id group-id site-id workspace-id company-id " \
	"customer-id"

enum demand_kind {
	DEMAND_MENTION,  /* asks about access, and may only choose what to do */
	DEMAND_TEST,     /* whoever fails it is turned away */
	DEMAND_CALL,     /* a statement that may make such a test: see demand_is_real */
	DEMAND_SCOPE,    /* a query for one record names its owner too */
	DEMAND_NO_SCOPE, /* such a query that does not; its identity is that of one that does */
};

struct demand {
	enum demand_kind kind;
	const struct form *at;
	const char *name;     /* interned; NULL for a comparison */
	const char *identity; /* interned; the same for the same demand on both sides */
};
typedef VEC(struct demand) demands;

void route_demands(const struct route *route, demands *out);
/* How many of them turn the caller away. */
size_t route_count_tests(const struct route *route);
/* Settles a call by its definition, which may cost a scan of the tree. */
bool demand_is_real(const struct route *route, const struct demand *demand);
