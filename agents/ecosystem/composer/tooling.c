#include "agents/ecosystem/tooling.h"

static const struct known_linter linters[] = {
	{"php-cs-fixer phpcs pint",
	 "php",
	 ".php-cs-fixer*.php phpcs.xml* .phpcs.xml* pint.json",
	 {"no_unused_imports UnusedUses", "ForbiddenFunctions", "CommentedOutCode",
	  "CyclomaticComplexity"}},
	{0},
};

static const struct route_names route_names[] = {
	/* Laravel and Symfony */
	{"**/routes/*.php *Controller.php **/config/routes.y*ml **/config/routes/*.y*ml "
	 "routing.y*ml",
	 "(?|(?:->name\\(|Route\\((?:(?!function)(?s:.)){0,300}?\\bname *[:=] *)" QUOTED_NAME
	 "|^([\\w.-]+):\\s*\\n\\s+path:)",
	 "\\b(?:route|to_route|path|url|redirectToRoute|generateUrl)\\(\\s*" QUOTED_NAME, NULL,
	 NULL},
	{0},
};

const struct tooling composer_tooling = {
	.linters = linters,
	.route_names = route_names,
	.script_manifest = "composer.json",
};
