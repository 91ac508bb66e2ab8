#include "agents/ecosystem/tooling.h"

static const struct known_linter linters[] = {
	{"golangci",
	 "go",
	 ".golangci.*",
	 {BY_DEFAULT, NULL, "commentedOutCode", "gocyclo gocognit cyclop"}},
	{0},
};

static const struct route_names route_names[] = {
	/* gorilla/mux */
	{"*.go", "\\)\\.Name\\(" QUOTED_NAME,
	 "(?:\\broute +|\\b(?:Path\\([\\w.]+, *|[Rr]outer\\.Get\\())" QUOTED_NAME, NULL, NULL},
	{0},
};

const struct tooling go_tooling = {
	.linters = linters,
	.route_names = route_names,
};
